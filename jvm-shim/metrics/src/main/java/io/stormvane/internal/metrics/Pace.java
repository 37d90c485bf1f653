package io.stormvane.internal.metrics;

import java.util.Map;
import java.util.Objects;

/** How an idle thread waits: for how long it may spin, and then how long it sleeps. */
public final class Pace {
    /** The shortest park lasts as long as Linux lets a timer be late. */
    private static final int MICROS_PER_POLL = 50;
    private static final int MOST_MICROS = 100_000;
    private static final long MILLISECOND_NANOS = 1_000_000;
    private static final int MOST_DOUBLINGS = 5;

    private final int polls;
    private final long sleepNanos;

    Pace(int spinMicros, int sleepMicros) {
        polls = Math.max(0, Math.min(spinMicros, MOST_MICROS)) / MICROS_PER_POLL;
        sleepNanos = 1000L * Math.max(MICROS_PER_POLL, Math.min(sleepMicros, MOST_MICROS));
    }

    /** Null unless the conf has a sleep. The optimizer names a value that is no number. */
    static Pace in(Map<String, Object> conf) {
        try {
            Object spin = Objects.requireNonNullElse(conf.get("topology.stormvane.wait.spin.micros"), 0);
            return new Pace(whole(spin), whole(conf.get("topology.stormvane.wait.sleep.micros")));
        } catch (NumberFormatException e) {
            return null;
        }
    }

    static int whole(Object value) {
        return (int) Double.parseDouble(String.valueOf(value));
    }

    /** The shortest parks that make up a spin. */
    public int polls() {
        return polls;
    }

    /** Sleeps of under a millisecond double up to that, so that a thread with nothing to do costs no more than in Storm. */
    public long sleepNanos(int earlierSleeps) {
        return Math.max(sleepNanos, Math.min(MILLISECOND_NANOS, sleepNanos << Math.min(earlierSleeps, MOST_DOUBLINGS)));
    }
}
