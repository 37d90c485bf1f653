package io.stormvane.internal.metrics;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;

/** Samples what a worker's helper threads do. It starts with the first of them, so a worker without any pays nothing. */
final class HelperWatch {
    /** The pauses vary, so that samples do not fall in step with a timer. */
    private static final int SHORTEST_PAUSE_MILLIS = 10;
    private static final int LONGEST_PAUSE_MILLIS = 30;
    /** CPU times and stacks cost more to read than states. */
    private static final int SAMPLES_PER_CHARGE = 10;

    private final Runnable start;
    private final AtomicBoolean started = new AtomicBoolean();
    private final Map<Thread, Helper> helpers = new ConcurrentHashMap<>();
    private final Set<HelperSet> sets = ConcurrentHashMap.newKeySet();
    private long samples;
    private long lastNanos;

    HelperWatch(Runnable start) {
        this.start = start;
    }

    /** Notes that the calling thread works for the set's task. */
    Helper join(HelperSet set) {
        Helper helper = helpers.computeIfAbsent(Thread.currentThread(), Helper::new);
        helper.serve(set);
        sets.add(set);
        if (!started.getAndSet(true)) {
            start.run();
        }
        return helper;
    }

    /** Returns the milliseconds until the next sample is due. */
    long sample() {
        long now = System.nanoTime();
        long passed = samples == 0 ? 0 : now - lastNanos;
        lastNanos = now;
        helpers.keySet().removeIf(thread -> !thread.isAlive());
        if (samples++ % SAMPLES_PER_CHARGE == 0) {
            boolean looked = false;
            for (Helper helper : helpers.values()) {
                helper.charge();
                looked = looked || helper.look();
            }
        }
        sets.forEach(set -> set.sample(passed));
        return ThreadLocalRandom.current().nextInt(SHORTEST_PAUSE_MILLIS, LONGEST_PAUSE_MILLIS + 1);
    }
}
