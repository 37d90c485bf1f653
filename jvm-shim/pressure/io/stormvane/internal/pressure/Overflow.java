package io.stormvane.internal.pressure;

import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * Where Storm puts other workers' tuples that find a queue full. It tells those workers to stop, and to go on once a timer finds this
 * empty. Left alone, that would be only after the queue had run dry. Only the executor's thread calls it.
 */
final class Overflow {
    private static final long WAY_THERE_AND_BACK_NANOS = 2_000_000;
    private static final long REMINDER_NANOS = 1_000_000_000;

    private final Queue<Object> tuples;
    private final AtomicBoolean sendersStopped;
    private final long checkNanos;
    private boolean used;
    private boolean reminderDue;
    private long usedNanos;

    Overflow(Queue<Object> tuples, AtomicBoolean sendersStopped, long checkNanos) {
        this.tuples = tuples;
        this.sendersStopped = sendersStopped;
        this.checkNanos = checkNanos;
    }

    /** A tuple leaves only once the queue has it. Storm would let a later one past an empty overflow. */
    void moveTo(Predicate<Object> queue, LongSupplier clock) {
        if (tuples.peek() == null) {
            return;
        }
        used = true;
        reminderDue = true;
        usedNanos = clock.getAsLong();
        for (Object tuple = tuples.peek(); tuple != null && queue.test(tuple); tuple = tuples.peek()) {
            tuples.poll();
        }
    }

    /** Half of a queue has to last until the other workers send again. */
    long leastWaitNanos() {
        return used ? 2 * (checkNanos + WAY_THERE_AND_BACK_NANOS) : 0;
    }

    /** With several Netty threads, a "stop" can arrive after the "go" that followed it. So Storm's timer is made to say "go" once more. */
    void remind(LongSupplier clock) {
        if (reminderDue && clock.getAsLong() - usedNanos > REMINDER_NANOS) {
            reminderDue = false;
            sendersStopped.set(true);
        }
    }
}
