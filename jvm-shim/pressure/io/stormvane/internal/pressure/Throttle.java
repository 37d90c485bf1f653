package io.stormvane.internal.pressure;

import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * Steps a spout executor's rate. Another worker's "stop" takes milliseconds to arrive, in which a spout could emit minutes of work for
 * a slow bolt. So it stays within a step of what the bolts have taken. It leaves the holding back itself to the queues.
 */
public final class Throttle {
    static final long PERIOD_NANOS = 100_000_000;

    /** From this rate it takes under two seconds to a million. */
    private static final double FIRST_RATE = 100;
    /** A Kafka spout, for one, has to be called now and then. */
    private static final double LEAST_RATE = 1;
    /** It doubles while nothing holds it back, and is otherwise kept this little above what got through. */
    private static final double STEP_UP = 2;
    private static final double HEADROOM = 1.4;
    private static final int PERIODS_REMEMBERED = 10;
    /** It covers an idle executor's sleep, and a wait for a CPU. */
    private static final double BURST_SECS = 0.004;
    private static final long SLEEP_NANOS = 1_000_000;

    private final LongSupplier heldMillis;
    private final LongSupplier clock;
    private final RecentRate recent = new RecentRate(PERIODS_REMEMBERED * PERIOD_NANOS);
    private double limit = FIRST_RATE;
    private double credit;
    private long creditedNanos;
    private long steppedNanos;
    private long heldBefore;
    private long emitted;
    private boolean bound;

    /** The first figure grows while full queues hold the spout back. */
    Throttle(LongSupplier heldMillis, LongSupplier clock) {
        this.heldMillis = heldMillis;
        this.clock = clock;
        creditedNanos = clock.getAsLong();
        steppedNanos = creditedNanos;
    }

    /** Never waits, and reads the clock only when a burst is used up. */
    public boolean allows() {
        if (credit >= 1) {
            return true;
        }
        long now = clock.getAsLong();
        if (now - steppedNanos >= PERIOD_NANOS) {
            step(now);
        }
        credit = Math.min(credit + limit * (now - creditedNanos) / 1e9, 1 + limit * BURST_SECS);
        creditedNanos = now;
        bound |= credit < 1;
        return credit >= 1;
    }

    /** Counts a tuple. */
    public void spend() {
        credit--;
        emitted++;
    }

    /** Is for a caller that cannot skip the spout's turn. */
    public void awaitAndSpend() {
        while (!allows() && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(SLEEP_NANOS);
        }
        spend();
    }

    private void step(long now) {
        double latest = 1e9 * emitted / (now - steppedNanos);
        double rate = recent.add(emitted, now - steppedNanos);
        long held = heldMillis.getAsLong();
        if (held > heldBefore) {
            limit = Math.max(LEAST_RATE, HEADROOM * Math.max(rate, latest));
        } else if (bound) {
            limit *= STEP_UP;
        }
        heldBefore = held;
        steppedNanos = now;
        emitted = 0;
        bound = false;
    }
}
