package io.stormvane.internal.runtime.pressure;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** Limits an executor's rate. The executor's thread asks and counts, and the router's thread steps the limit. */
final class Throttle {
    static final double NONE = Double.POSITIVE_INFINITY;

    /** Larger steps overshoot, as a signal takes a period or two to arrive and to show. */
    private static final double STEP_DOWN = 0.04;
    /** Steps up grow while nobody objects, so that a limit far too low does not last. */
    private static final double LEAST_STEP_UP = 0.03;
    private static final double MOST_STEP_UP = 0.25;
    private static final double STEP_UP_GROWTH = 1.15;
    private static final int EVEN_STEPS = 20;
    /** A Kafka spout, for one, has to be called now and then. */
    private static final double LEAST_RATE = 1;
    /** It covers an idle executor's sleep, and a wait for a CPU. */
    private static final double BURST_SECS = 0.02;
    private static final double SMOOTHING = 0.25;
    private static final int SLACK_PERIODS_TO_LIFT = 40;

    private final LongSupplier nanos;
    private final AtomicLong count = new AtomicLong();
    private volatile double limit;
    private volatile boolean refused;
    private double credit;
    private long creditedNanos;

    private double rate;
    /** Counts the steps up since the last signal, which for a new throttle is long ago. */
    private double rises = Double.POSITIVE_INFINITY;
    private int slackPeriods;

    Throttle(double limit, LongSupplier nanos) {
        this.limit = limit;
        this.nanos = nanos;
        creditedNanos = nanos.getAsLong();
    }

    /** Never waits, and reads no clock while there is no limit. */
    boolean allows() {
        double perSecond = limit;
        if (perSecond == NONE) {
            credit = 1;
        } else if (credit < 1) {
            long now = nanos.getAsLong();
            credit = Math.min(credit + perSecond * (now - creditedNanos) / 1e9, 1 + perSecond * BURST_SECS);
            creditedNanos = now;
            if (credit < 1 && !refused) {
                refused = true;
            }
        }
        return credit >= 1;
    }

    void spend() {
        credit--;
        count.setOpaque(count.getPlain() + 1);
    }

    /** Counts a tuple that had to go beyond the limit. That is no debt. */
    void overdraw() {
        credit++;
        spend();
    }

    long count() {
        return count.get();
    }

    double limit() {
        return limit;
    }

    /** Takes one step, and says whether the limit held anything back since the last. */
    boolean step(Signal signal, double latestRate) {
        boolean bound = refused;
        refused = false;
        rate += SMOOTHING * (latestRate - rate);
        slackPeriods = bound || signal != Signal.CLEAR ? 0 : slackPeriods + 1;
        if (signal != Signal.CLEAR) {
            rises = 0;
        }
        if (signal == Signal.SLOW || signal == Signal.HOLD && limit == NONE) {
            // A limit that does not bind comes down faster, since lowering it changes nothing.
            double present = Math.max(rate, latestRate);
            double from = limit == NONE ? present : bound ? limit : Math.min(limit, Math.max(present, limit / 2));
            limit = Math.max(LEAST_RATE, (1 - STEP_DOWN) * from);
        } else if (signal == Signal.CLEAR && bound) {
            limit *= 1 + Math.min(MOST_STEP_UP, LEAST_STEP_UP * Math.pow(STEP_UP_GROWTH, Math.max(0, rises++ - EVEN_STEPS)));
        } else if (slackPeriods >= SLACK_PERIODS_TO_LIFT) {
            limit = NONE;
        }
        return bound;
    }
}
