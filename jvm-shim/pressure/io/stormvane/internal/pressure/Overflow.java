package io.stormvane.internal.pressure;

import java.util.Queue;
import java.util.function.Predicate;

/**
 * Where Storm puts other workers' tuples that find a queue full. It tells those workers to stop, and to go on once a timer finds this
 * empty. Left alone, that would be only after the queue had run dry.
 */
final class Overflow {
    static final int QUIET_WATCHES = 100;

    private static final long WAY_THERE_AND_BACK_NANOS = 2_000_000;

    private final Queue<Object> tuples;
    private final Runnable repeatStop;
    private final Runnable repeatGo;
    private final long checkNanos;
    private volatile long moves;
    private long watchedMoves;
    private int quietWatches = QUIET_WATCHES;

    Overflow(Queue<Object> tuples, Runnable repeatStop, Runnable repeatGo, long checkNanos) {
        this.tuples = tuples;
        this.repeatStop = repeatStop;
        this.repeatGo = repeatGo;
        this.checkNanos = checkNanos;
    }

    /** Says whether any are left. A tuple leaves only once the queue has it, as Storm would let a later one past an empty overflow. */
    boolean moveTo(Predicate<Object> queue) {
        Object tuple = tuples.peek();
        if (tuple != null) {
            moves++;
        }
        for (; tuple != null && queue.test(tuple); tuple = tuples.peek()) {
            tuples.poll();
        }
        return tuple != null;
    }

    /** Half of a queue has to last until the other workers send again. */
    long leastWaitNanos() {
        return moves > 0 ? 2 * (checkNanos + WAY_THERE_AND_BACK_NANOS) : 0;
    }

    /**
     * Different threads say "stop" and "go", so the later can arrive first. Storm would repeat a "stop" only after 10,000 more tuples,
     * and a "go" never. This alone is not for the executor's thread, which may be held back for long.
     */
    void watch() {
        if (!tuples.isEmpty()) {
            repeatStop.run();
        }
        if (!tuples.isEmpty() || moves != watchedMoves) {
            watchedMoves = moves;
            quietWatches = 0;
        } else if (quietWatches < QUIET_WATCHES && ++quietWatches == QUIET_WATCHES) {
            repeatGo.run();
        }
    }
}
