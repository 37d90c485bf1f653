package io.stormvane.internal.pressure;

import java.util.Queue;
import java.util.function.LongSupplier;
import org.apache.storm.shade.org.jctools.queues.MpscArrayQueue;
import org.apache.storm.tuple.AddressedTuple;

/**
 * A bolt's receive queue that is full once it holds as much as the bolt gets through in the longest wait. Storm does the rest, as with
 * any full queue: it holds the senders back, tells other workers, and has a shuffle turn to tasks with room.
 * Any thread offers, and only the executor's polls.
 */
final class ShortQueue extends MpscArrayQueue<Object> {
    static final int LEAST = 4;

    private static final int MOST_BETWEEN_LOOKS = 256;
    private static final int LOOKS_IN_A_QUEUE = 16;
    private static final int MIDDLE = 32;
    private static final long MEMORY_NANOS = 500_000_000;

    /** Storm's own, which may still have tuples from before. */
    private final Queue<Object> earlier;
    private final Overflow overflow;
    private final long waitNanos;
    private final LongSupplier clock;
    private final RecentRate atWork;

    private volatile int limit = LEAST;
    /** Up to this producer's index there is room, so that senders seldom read what the executor keeps writing. */
    private volatile long roomUntil;
    private volatile boolean full;
    /** Storm turns to the overflow after an empty poll. Until the next poll nothing may go there, or it could overtake. */
    private volatile boolean idle;
    private long turnedNanos;
    private long fullNanos;

    private boolean begun;
    private long lookedNanos;
    /** The tuples since the last look stand in its middle. Beside what senders read, each count would cost them a cache miss. */
    private final int[] taken = new int[2 * MIDDLE];
    private int untilLook = 1;

    ShortQueue(MpscArrayQueue<Object> storms, Overflow overflow, long waitNanos, LongSupplier clock) {
        super(storms.capacity());
        earlier = storms;
        this.overflow = overflow;
        this.waitNanos = waitNanos;
        this.clock = clock;
        turnedNanos = clock.getAsLong();
        atWork = new RecentRate(MEMORY_NANOS);
    }

    /** Ticks and flushes come from the system task, whose id is negative. Their timers must not wait. */
    @Override
    public boolean offer(Object tuple) {
        boolean welcome = hasRoom() || tuple instanceof AddressedTuple && ((AddressedTuple) tuple).tuple.getSourceTask() < 0;
        return welcome && super.offer(tuple);
    }

    /** A batch goes in whole. */
    @Override
    public int fill(Supplier<Object> batch, int count) {
        return hasRoom() ? super.fill(batch, count) : 0;
    }

    /** A shuffle goes by the size as a share of this. The size itself is cut off at it. */
    @Override
    public int capacity() {
        long consumed = currentConsumerIndex();
        return (int) Math.max(limit, Math.min(super.capacity(), currentProducerIndex() - consumed));
    }

    private boolean hasRoom() {
        if (!full && currentProducerIndex() >= roomUntil) {
            long until = currentConsumerIndex() + limit;
            roomUntil = until;
            if (currentProducerIndex() >= until && !idle) {
                setFull(true);
            }
        }
        return !full || idle;
    }

    @Override
    public Object poll() {
        Object tuple = next();
        if (idle && tuple == null) {
            return null;
        }
        if (idle || !begun) {
            begun = true;
            idle = false;
            lookedNanos = clock.getAsLong();
            tuple = tuple == null ? rest() : tuple;
        } else if (tuple == null || taken[MIDDLE] >= untilLook) {
            look();
            tuple = tuple == null ? rest() : tuple;
        }
        taken[MIDDLE] += tuple == null ? 0 : 1;
        return tuple;
    }

    private Object next() {
        Object tuple = earlier.poll();
        return tuple == null ? super.poll() : tuple;
    }

    /** Goes idle, unless a tuple has come meanwhile. */
    private Object rest() {
        idle = true;
        reopen();
        Object tuple = next();
        idle = tuple == null;
        return tuple;
    }

    /** Only the time with tuples at hand counts, and that includes the time that the bolt was held back itself. */
    private void look() {
        long now = clock.getAsLong();
        double tuples = atWork.add(taken[MIDDLE], now - lookedNanos) * Math.max(waitNanos, overflow.leastWaitNanos()) / 1e9;
        int fitting = (int) Math.max(LEAST, Math.min(super.capacity(), Math.min(tuples, 2.0 * limit)));
        if (fitting != limit) {
            limit = fitting;
        }
        lookedNanos = now;
        taken[MIDDLE] = 0;
        untilLook = Math.min(MOST_BETWEEN_LOOKS, 1 + fitting / LOOKS_IN_A_QUEUE);
        // Senders that wait until half is free then work in long runs, and wake less often.
        if (size() <= fitting / 2) {
            reopen();
        }
    }

    /** What other workers have sent comes first. */
    private void reopen() {
        boolean more = overflow.moveTo(tuple -> size() < limit && super.offer(tuple));
        if (full != more) {
            setFull(more);
        }
    }

    /** Under a lasting overload it is full and open by turns, and all of that counts. */
    private synchronized void setFull(boolean now) {
        if (now != full) {
            long since = clock.getAsLong() - turnedNanos;
            fullNanos += full || since < Math.max(MEMORY_NANOS, waitNanos) ? since : 0;
            turnedNanos += since;
            full = now;
        }
    }

    /** For how long it has held senders back. */
    synchronized long fullMillis() {
        return (fullNanos + (full ? clock.getAsLong() - turnedNanos : 0)) / 1_000_000;
    }
}
