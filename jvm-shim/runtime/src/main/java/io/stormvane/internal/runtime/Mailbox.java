package io.stormvane.internal.runtime;

import io.stormvane.internal.pressure.Internals;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.storm.Constants;
import org.apache.storm.executor.Executor;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.AddressedTuple;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.TupleImpl;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.JCQueue;

/**
 * A bolt's receive queue. Storm calls a bolt only with a tuple, and ticks at most once a second. So a thread that has work for the
 * executor's own sends a tick of its own, which the wrapper keeps to itself.
 */
public final class Mailbox {
    private final JCQueue queue;
    private final AddressedTuple bell;
    private final AtomicBoolean rung = new AtomicBoolean();

    public Mailbox(JCQueue queue, TopologyContext context) {
        this.queue = queue;
        bell = new AddressedTuple(context.getThisTaskId(), new TupleImpl(context, new Values(0), Constants.SYSTEM_COMPONENT_ID,
            (int) Constants.SYSTEM_TASK_ID, Constants.SYSTEM_TICK_STREAM_ID));
    }

    /** Storm has no public way to the queue. This is empty where the collector does not lead to an executor, as in a unit test. */
    public static Optional<Mailbox> behind(OutputCollector collector, TopologyContext context) {
        try {
            Object at = collector;
            while (at instanceof OutputCollector) {
                at = Internals.read(at, OutputCollector.class, "delegate", Object.class);
            }
            return Optional.of(new Mailbox(Internals.read(at, "executor", Executor.class).getReceiveQueue(), context));
        } catch (ReflectiveOperationException | RuntimeException e) {
            return Optional.empty();
        }
    }

    /** Any thread may call it, and none waits. In a full queue, other tuples wake the bolt. */
    public void ring() {
        if (rung.compareAndSet(false, true) && !queue.tryPublishDirect(bell)) {
            rung.set(false);
        }
    }

    /** Says whether the tuple is the bell. If so, that can be rung again. */
    public boolean answers(Tuple tuple) {
        if (tuple != bell.tuple) {
            return false;
        }
        rung.set(false);
        return true;
    }
}
