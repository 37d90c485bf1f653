package io.stormvane.internal.metrics;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class ChoresTest {
    private long nanos;
    private final Chores chores = new Chores(() -> nanos);

    private void tick(long idleMillis, long tookMillis, boolean sampled) {
        nanos += (idleMillis + tookMillis) * 1_000_000;
        chores.executed("__tick", sampled ? tookMillis : -1);
    }

    @Test
    void ticksOfVeryDifferentLengthsAddUpThoughFewAreTimed() {
        for (int i = 0; i < 2000; i++) {
            chores.passed();
            tick(0, i % 2 == 0 ? 2000 : 0, i % 21 == 0);
        }
        assertEquals(2_000_000, chores.millis(), 40_000);
    }

    @Test
    void idleTimeBeforeATickIsNoWork() {
        for (int i = 0; i < 1000; i++) {
            tick(900, 100, i % 20 == 0);
        }
        assertEquals(100_000, chores.millis(), 1000);
    }
}
