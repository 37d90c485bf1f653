package io.stormvane;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.storm.policy.IWaitStrategy.WaitSituation;
import org.apache.storm.utils.Utils;
import org.junit.jupiter.api.Test;

class AdaptiveWaitTest {
    private final List<Long> parks = new ArrayList<>();
    private final AdaptiveWait wait = new AdaptiveWait() {
        @Override
        void park(long nanos) {
            parks.add(nanos);
        }
    };

    private void prepare(Object spinMicros, Object sleepMicros) {
        Map<String, Object> conf = Utils.readDefaultConfig();
        conf.put("storm.id", UUID.randomUUID().toString());
        conf.put("topology.stormvane.wait.spin.micros", spinMicros);
        conf.put("topology.stormvane.wait.sleep.micros", sleepMicros);
        wait.prepare(conf, WaitSituation.BOLT_WAIT);
    }

    /** Returns the parks of one wait that ends after so many. */
    private List<Long> waitFor(int looks) throws InterruptedException {
        parks.clear();
        int counter = 0;
        for (int i = 0; i < looks; i++) {
            counter = wait.idle(counter);
        }
        return List.copyOf(parks);
    }

    @Test
    void withoutValuesOrWithBadOnesItWaitsAsStormDoes() throws InterruptedException {
        prepare(null, null);
        assertEquals(List.of(), waitFor(3));
        prepare("much", 1000);
        assertEquals(List.of(), waitFor(3));
    }

    @Test
    void itSpinsWhileThatPaysAndTakesItUpAgain() throws InterruptedException {
        prepare(100, 250);
        assertEquals(List.of(1L, 1L, 250_000L, 500_000L, 1_000_000L, 1_000_000L), waitFor(6));
        int spins = 0;
        for (int i = 0; i < 1000; i++) {
            spins += waitFor(4).contains(1L) ? 1 : 0;
        }
        assertTrue(spins < 30, spins + " spins in vain");
        for (int i = 0; i < 1000; i++) {
            waitFor(1);
        }
        assertEquals(List.of(1L), waitFor(1));
    }

    @Test
    void anInterruptEndsIt() {
        prepare(0, 5000);
        Thread.currentThread().interrupt();
        assertThrows(InterruptedException.class, () -> waitFor(1));
    }
}
