package io.stormvane.internal.lab;

import java.util.Random;
import org.apache.storm.tuple.Values;

/** Emits sizes for square matrices. */
final class SizeSpout extends TrackedSpout {
    private static final long serialVersionUID = 1L;
    private static final int SMALLEST = 5;
    private static final int LARGEST = 20;

    private transient Random sizes;

    SizeSpout(int perSecond) {
        super("size", perSecond);
    }

    @Override
    void prepare(Random random) {
        sizes = random;
    }

    @Override
    Values tuple(long number) {
        return new Values(SMALLEST + sizes.nextInt(LARGEST - SMALLEST + 1));
    }
}
