package io.stormvane.internal.lab;

import java.nio.ByteBuffer;

/**
 * Counts complete latencies in buckets of a sixteenth of a doubling, from a microsecond. Its clock leaves out
 * the times in which the process was stopped, since tuples that wait in a queue outlast a turn.
 */
final class Latencies {
    static final int BYTES = 512 * Long.BYTES;

    private static final long STOPPED_NANOS = 1_500_000_000L;

    private final ByteBuffer counts;
    private long lastNanos = System.nanoTime();
    private long ranNanos;

    Latencies(ByteBuffer counts) {
        this.counts = counts;
    }

    long now() {
        long gap = System.nanoTime() - lastNanos;
        lastNanos += gap;
        ranNanos += gap < STOPPED_NANOS ? gap : 0;
        return ranNanos;
    }

    void countSince(long began) {
        count(now() - began);
    }

    void count(long nanos) {
        int at = Long.BYTES * (int) Math.min(511, 16 * Math.log(Math.max(1, nanos / 1e3)) / Math.log(2));
        counts.putLong(at, counts.getLong(at) + 1);
    }
}
