package io.stormvane.internal.metrics;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class CompletionsTest {
    private long nanos;
    private long clockReads;
    private final Completions completions = new Completions(() -> {
        clockReads++;
        return nanos;
    });

    private static Map<Long, Long> unpack(byte[] packed) {
        Map<Long, Long> counts = new TreeMap<>();
        long[] pair = new long[2];
        long bucket = 0;
        for (int at = 0; at < packed.length;) {
            for (int i = 0; i < 2; i++) {
                pair[i] = 0;
                for (int shift = 0, more = 0x80; more != 0; shift += 7) {
                    more = packed[at] & 0x80;
                    pair[i] |= (packed[at++] & 0x7fL) << shift;
                }
            }
            bucket += pair[0];
            counts.put(bucket, pair[1]);
        }
        return counts;
    }

    @Test
    void eachAckIsTimedFromTheEmitInItsPlaceAndAFailureIsNoLatency() {
        completions.start();
        completions.start();
        nanos = 1_030_000;
        completions.end(true, 3);
        completions.end(false, -1);
        // 1,024 microseconds are ten doublings.
        assertEquals(Map.of(81L, 1L), unpack(completions.read().getInOrder()));
        assertEquals(Map.of(93L, 1L), unpack(completions.read().getSampled()));
    }

    @Test
    void atHighRatesFewAreTimedAndAllAreCounted() {
        int inFlight = 8500;
        for (int i = 0; i < 2_000_000; i++, nanos += 1000) {
            completions.start();
            if (i >= inFlight) {
                completions.end(true, -1);
            }
        }
        Map<Long, Long> counts = unpack(completions.read().getInOrder());
        assertEquals(1, counts.size());
        assertEquals(2_000_000 - inFlight, counts.get(105L), 1000);
        assertTrue(clockReads < 40_000, "the clock was read " + clockReads + " times");
    }

    @Test
    void withoutAckersNothingIsTimed() {
        completions.end(true, 0);
        assertArrayEquals(new byte[0], completions.read().getSampled());
    }
}
