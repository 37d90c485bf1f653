package io.stormvane.internal.lab;

import java.util.Random;
import org.apache.storm.tuple.Values;

/** Emits numbers that no other task of the topology emits. */
class NumberSpout extends TrackedSpout {
    private static final long serialVersionUID = 1L;

    private transient long first;

    NumberSpout(int perSecond) {
        super("number", perSecond);
    }

    @Override
    void prepare(Random random) {
        first = random.nextLong();
    }

    @Override
    Values tuple(long number) {
        return new Values(first + number);
    }
}
