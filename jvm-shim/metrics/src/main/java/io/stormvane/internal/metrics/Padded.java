package io.stormvane.internal.metrics;

/**
 * Counters that share no cache line with anything else. The collector packs long-lived objects side by side,
 * and two executors that write to the same line slow each other by far more than the counting costs.
 */
final class Padded {
    /** The position of the first counter. Processors fetch lines of 64 bytes in pairs. */
    static final int FIRST = 16;

    private Padded() {
    }

    static long[] counters(int count) {
        return new long[FIRST + count + FIRST];
    }
}
