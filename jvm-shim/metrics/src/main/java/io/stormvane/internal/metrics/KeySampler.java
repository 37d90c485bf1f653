package io.stormvane.internal.metrics;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.apache.storm.tuple.Tuple;

/** Samples the keys that one task takes. Every tuple has the same chance, so keys that come in a cycle cannot fall in step with it. */
final class KeySampler {
    private final List<KeyedInput> inputs;
    private final KeyPace pace;
    private final Consumer<Throwable> trouble;
    /** The JIT cannot see through it. Inlined, a sample would make the hook too large to be inlined itself, which costs every tuple. */
    private final MethodHandle apart;
    /** The mean of the gap that is running, and so the tuples that its sample stands for. */
    private int period = 1;

    KeySampler(List<KeyedInput> inputs, KeyPace pace, Consumer<Throwable> trouble) {
        this.inputs = inputs;
        this.pace = pace;
        this.trouble = trouble;
        try {
            apart = MethodHandles.lookup().bind(this, "take", MethodType.methodType(long.class, Tuple.class));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Zero means never. */
    long firstGap() {
        return inputs.isEmpty() ? 0 : 1;
    }

    /** Only the executor's thread calls it. It returns the tuples until the next sample, and throws nothing. */
    long sample(Tuple tuple) {
        try {
            return (long) apart.invokeExact(tuple);
        } catch (Throwable e) {
            trouble.accept(e);
            return 0;
        }
    }

    private long take(Tuple tuple) {
        for (KeyedInput input : inputs) {
            try {
                if (input.takes(tuple)) {
                    input.add(tuple, period);
                }
            } catch (Throwable e) {
                input.giveUp();
                trouble.accept(e);
            }
        }
        period = pace.next(period);
        return period == 1 ? 1 : 1 + (long) (Math.log1p(-ThreadLocalRandom.current().nextDouble()) / Math.log1p(-1.0 / period));
    }
}
