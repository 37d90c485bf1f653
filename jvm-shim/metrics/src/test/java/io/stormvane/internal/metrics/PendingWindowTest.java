package io.stormvane.internal.metrics;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.stormvane.internal.metrics.wire.Executor;
import io.stormvane.internal.metrics.wire.Orders;
import io.stormvane.internal.metrics.wire.Waits;
import io.stormvane.internal.metrics.wire.Window;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PendingWindowTest {
    private long pending;
    private long nanos;
    private final PendingWindow window = new PendingWindow(() -> pending, () -> nanos);

    /** The spout fills the window, and a tenth of a second later all is acked, if there are enough for the bolt. */
    private void pass(Window order, long half, int enough) {
        window.tick(order, half);
        while (pending < 100_000 && window.hasRoom()) {
            pending++;
        }
        nanos += 100_000_000;
        if (pending >= enough) {
            for (; pending > 0; pending--) {
                window.acked();
            }
        }
    }

    private Executor read() {
        Executor executor = new Executor();
        window.addTo(executor);
        return executor;
    }

    @Test
    void withoutAnOrderItIsOpenAndWithOneItCountsAsAPendingLimit() {
        pending = 1_000_000;
        assertTrue(window.hasRoom());
        window.tick(new Window(1, 10, 0, 200, 1000), PendingWindow.NO_PROBE);
        assertFalse(window.hasRoom());
        nanos += 300_000_000;
        assertEquals(300, read().getPendingMillis());
        window.tick(null, PendingWindow.NO_PROBE);
        assertTrue(window.hasRoom());
    }

    @Test
    void aProbeCountsTheAcksUnderEachLimit() {
        for (long half = 1001; half < 1100; half++) {
            pass(new Window(1, 40, 10, 200, 1000), half, 0);
        }
        assertEquals(400, 1e9 * read().getGate().getWindowAcks() / read().getGate().getWindowNanos());
        assertEquals(100, 1e9 * read().getGate().getProbeAcks() / read().getGate().getProbeNanos());
    }

    @Test
    void aBoltThatWaitsForMoreGetsThemWithNoOptimizer() {
        for (int tick = 0; tick < 100; tick++) {
            pass(new Window(1, 10, 0, 200, 1000), PendingWindow.NO_PROBE, 1000);
        }
        assertEquals(1280, read().getGate().getNeeded());
    }

    @Test
    void onlyTheLeadersOrdersChangeTheWaits() {
        Dials dials = Dials.of(Map.of("storm.id", "orders"));
        dials.take(new Orders().setKnown(true).setWaits(new Waits(0, 3000)));
        dials.take(new Orders());
        assertEquals(3_000_000, dials.pace().sleepNanos(0));
        dials.take(new Orders().setKnown(true));
        assertNull(dials.pace());
    }
}
