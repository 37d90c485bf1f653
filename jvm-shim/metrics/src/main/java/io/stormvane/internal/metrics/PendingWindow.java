package io.stormvane.internal.metrics;

import io.stormvane.internal.metrics.wire.Executor;
import io.stormvane.internal.metrics.wire.Gate;
import io.stormvane.internal.metrics.wire.Window;
import java.util.function.LongSupplier;

/**
 * Limits one spout executor's tuples in flight. In a probe, two limits take turns, and the acks are counted under each.
 * All spouts switch at the same time, or each would only see what it can take from the others.
 * The executor's thread asks and counts, and another sets the limit.
 */
public final class PendingWindow {
    static final long NO_PROBE = -1;

    /** Of a longer time between two ticks, the process has stood still for the rest, and so no ack could come. */
    private static final long LONGEST_TICK_NANOS = 200_000_000;

    private final LongSupplier pending;
    private final LongSupplier clock;
    private volatile long limit = Long.MAX_VALUE;
    private volatile boolean closed;
    private long closedSince;
    private long closedNanos;
    private long acks;

    private Gate counts = new Gate();
    private long half = NO_PROBE;
    private long halfSince;
    private long acksBeforeHalf;
    private long lastTick;
    private long acksAtLastTick;
    private long stalledNanos;
    /** The halves that have begun under this order. */
    private long halves;

    PendingWindow(LongSupplier pending, LongSupplier clock) {
        this.pending = pending;
        this.clock = clock;
    }

    /** Whether the spout may emit. */
    public boolean hasRoom() {
        boolean full = pending.getAsLong() >= limit;
        if (!full) {
            rest();
        } else if (!closed) {
            closedSince = clock.getAsLong();
            closed = true;
        }
        return !full;
    }

    /** Ends the time in which the spout is held back. */
    public void rest() {
        if (closed) {
            closed = false;
            closedNanos += clock.getAsLong() - closedSince;
        }
    }

    /** Counts one. */
    public void acked() {
        acks++;
    }

    /** Halves of slices are numbered by the wall clock. Of each four, two are at the window and two at the probe. */
    synchronized void tick(Window order, long presentHalf) {
        long now = clock.getAsLong();
        if (order == null || order.getSize() <= 0) {
            counts = new Gate();
            limit = Long.MAX_VALUE;
            return;
        }
        if (order.getOrder() != counts.getOrder()) {
            counts = new Gate().setOrder(order.getOrder()).setWindow(order.getSize());
            halves = 0;
        }
        if (presentHalf != half) {
            turn(presentHalf, now);
        }
        watchForStall(order, now);
        limit = Math.max(counts.getNeeded(), half != NO_PROBE && half % 4 >= 2 ? order.getProbe() : order.getSize());
    }

    /** The first half of a slice is for the queues to follow the limit. */
    private void turn(long next, long now) {
        boolean whole = next == half + 1 && halves >= 2;
        if (whole && half % 4 == 1) {
            counts.setWindowAcks(counts.getWindowAcks() + acks - acksBeforeHalf).setWindowNanos(counts.getWindowNanos() + now - halfSince);
        } else if (whole && half % 4 == 3) {
            counts.setProbeAcks(counts.getProbeAcks() + acks - acksBeforeHalf).setProbeNanos(counts.getProbeNanos() + now - halfSince);
        }
        half = next;
        halfSince = now;
        acksBeforeHalf = acks;
        halves++;
    }

    /** A bolt may be waiting for more tuples before it acks any, and the optimizer may be away. */
    private void watchForStall(Window order, long now) {
        stalledNanos = closed && acks == acksAtLastTick ? stalledNanos + Math.min(now - lastTick, LONGEST_TICK_NANOS) : 0;
        lastTick = now;
        acksAtLastTick = acks;
        if (stalledNanos > 1_000_000L * order.getStallMillis()) {
            counts.setNeeded((int) Math.min(Integer.MAX_VALUE, 2 * Math.min(limit, Integer.MAX_VALUE)));
            stalledNanos = 0;
        }
    }

    synchronized void addTo(Executor executor) {
        long nanos = closedNanos + (closed ? clock.getAsLong() - closedSince : 0);
        executor.setGate(counts.deepCopy()).setPendingMillis(executor.getPendingMillis() + nanos / 1_000_000);
    }
}
