package io.stormvane.internal.runtime.pressure;

import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.storm.task.IBolt;
import org.apache.storm.tuple.Tuple;

/** Lets an executor's tuples through in their order, as its throttle allows. It holds the others, and never the thread. */
final class Gate {
    /** Storm looks at its own queues only between calls, so one call must not emit without end. */
    private static final int MOST_IN_A_CALL = 32;

    private final Throttle throttle;
    private final int capacity;
    private final Runnable callAgainNow;
    private final Runnable callAgainSoon;
    private final Queue<Tuple> tuples = new ArrayDeque<>();
    private final Queue<IBolt> bolts = new ArrayDeque<>();
    private volatile int held;

    Gate(Throttle throttle, int capacity, Runnable callAgainNow, Runnable callAgainSoon) {
        this.throttle = throttle;
        this.capacity = capacity;
        this.callAgainNow = callAgainNow;
        this.callAgainSoon = callAgainSoon;
    }

    int held() {
        return held;
    }

    void pass(IBolt bolt, Tuple tuple) {
        if (tuples.isEmpty() && throttle.allows()) {
            throttle.spend();
            bolt.execute(tuple);
            return;
        }
        tuples.add(tuple);
        bolts.add(bolt);
        if (tuples.size() > capacity) {
            // What feeds it does not slow down. From here on, Storm's own backpressure has to.
            throttle.overdraw();
            bolts.remove().execute(tuples.remove());
        }
        release();
    }

    void release() {
        int released = 0;
        for (; released < MOST_IN_A_CALL && !tuples.isEmpty() && throttle.allows(); released++) {
            throttle.spend();
            bolts.remove().execute(tuples.remove());
        }
        held = tuples.size();
        if (!tuples.isEmpty()) {
            (released == MOST_IN_A_CALL ? callAgainNow : callAgainSoon).run();
        }
    }
}
