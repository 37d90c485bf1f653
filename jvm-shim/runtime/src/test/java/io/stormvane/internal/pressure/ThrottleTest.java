package io.stormvane.internal.pressure;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class ThrottleTest {
    private long millis;
    private long heldMillis;
    private long backlog;
    private long longestBacklog;
    private final Throttle throttle = new Throttle(() -> heldMillis, () -> 1_000_000 * millis);

    /** A spout without end feeds a bolt whose queue is full at 10 ms. Returns what the bolt did in the last second. */
    private long run(int secs, int boltsPerMilli) {
        long done = 0;
        for (long end = millis + 1000L * secs; millis < end; millis++) {
            if (end - millis == 1000) {
                done = 0;
                longestBacklog = 0;
            }
            if (backlog >= 10L * boltsPerMilli) {
                heldMillis++;
            } else {
                for (; throttle.allows(); backlog++) {
                    throttle.spend();
                }
            }
            longestBacklog = Math.max(longestBacklog, backlog);
            done += Math.min(backlog, boltsPerMilli);
            backlog -= Math.min(backlog, boltsPerMilli);
        }
        return done;
    }

    @Test
    void theBoltIsKeptAtWorkAndNeverFloodedAsItsSpeedChanges() {
        for (int perMilli : new int[] {1000, 2, 50}) {
            assertEquals(1000L * perMilli, run(12, perMilli));
            assertTrue(longestBacklog <= 25L * perMilli, longestBacklog + " wait at " + perMilli);
        }
    }
}
