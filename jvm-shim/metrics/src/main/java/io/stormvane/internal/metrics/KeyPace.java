package io.stormvane.internal.metrics;

import java.util.function.LongSupplier;

/** Says how seldom a worker's tasks of one bolt sample keys. They share it, so that a hot task gets most of the samples. */
final class KeyPace {
    /** In a minute, that tells the share of a key with 1% of the tuples to within a twentieth. */
    private static final double SAMPLES_PER_NANO = 1000 / 1e9;
    /** Storm hashes every tuple, so this adds next to nothing, and a stream that slows down is soon sampled again. */
    private static final int LONGEST_PERIOD = 256;
    /** The rate is judged anew after so many samples or so much time. */
    private static final int SAMPLES_PER_SLICE = 200;
    private static final long NANOS_PER_SLICE = 500_000_000;

    private final LongSupplier clock;
    private long sliceBegan;
    private long tuples;
    private int samples;
    private int period = 1;

    KeyPace(LongSupplier clock) {
        this.clock = clock;
        sliceBegan = clock.getAsLong();
    }

    /** Takes a sample that stood for so many tuples, and returns the mean gap until the next. */
    synchronized int next(int weight) {
        tuples += weight;
        long nanos = clock.getAsLong() - sliceBegan;
        if (++samples == SAMPLES_PER_SLICE || nanos >= NANOS_PER_SLICE) {
            period = (int) Math.min(LONGEST_PERIOD, Math.ceil(tuples / (SAMPLES_PER_NANO * Math.max(1, nanos))));
            sliceBegan += nanos;
            tuples = 0;
            samples = 0;
        }
        return period;
    }
}
