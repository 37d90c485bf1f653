package io.stormvane.internal.metrics;

import java.io.ByteArrayOutputStream;
import java.util.Map;
import java.util.SortedMap;

/** Counts by position, as reports hold them: for each that is not zero, how far it lies beyond the last, and the count. */
final class Packed {
    private Packed() {
    }

    /** Position 0 is left out. */
    static byte[] of(long[] counts) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        for (int at = 1, last = 0; at < counts.length; at++) {
            if (counts[at] > 0) {
                pack(packed, at - last);
                pack(packed, counts[at]);
                last = at;
            }
        }
        return packed.toByteArray();
    }

    /** The positions are above zero. */
    static byte[] of(SortedMap<Long, Long> counts) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        long last = 0;
        for (Map.Entry<Long, Long> count : counts.entrySet()) {
            pack(packed, count.getKey() - last);
            pack(packed, count.getValue());
            last = count.getKey();
        }
        return packed.toByteArray();
    }

    private static void pack(ByteArrayOutputStream into, long number) {
        long rest = number;
        for (; rest >= 0x80; rest >>>= 7) {
            into.write((int) (rest & 0x7f | 0x80));
        }
        into.write((int) rest);
    }
}
