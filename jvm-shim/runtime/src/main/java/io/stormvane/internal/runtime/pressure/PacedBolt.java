package io.stormvane.internal.runtime.pressure;

import io.stormvane.internal.runtime.BoltWrapper;
import io.stormvane.internal.runtime.Mailbox;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.storm.Config;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.ObjectReader;
import org.slf4j.LoggerFactory;

/** Signals its load, and executes no faster than its limit. Ticks overtake the tuples that it holds. */
public final class PacedBolt extends BoltWrapper {
    private static final long serialVersionUID = 1L;
    private static final String KEY = PacedBolt.class.getName();

    private final Duration longestWait;
    /** Null where there is no receive queue to watch. */
    private transient Shared shared;

    public PacedBolt(IRichBolt inner, Duration longestWait) {
        super(inner);
        this.longestWait = longestWait;
    }

    /** What the tasks of an executor have in common. */
    private static final class Shared {
        private static final long SOON_MILLIS = 2;

        private final AtomicBoolean alarmSet = new AtomicBoolean();
        private final Mailbox mailbox;
        private final Gate gate;
        private final PacedExecutor executor;
        private final SignalRouter router;

        Shared(Mailbox mailbox, Duration longestWait, Map<String, Object> conf, TopologyContext context) {
            Throttle throttle = new Throttle(Throttle.NONE, System::nanoTime);
            int capacity = ObjectReader.getInt(conf.get(Config.TOPOLOGY_EXECUTOR_RECEIVE_BUFFER_SIZE));
            this.mailbox = mailbox;
            gate = new Gate(throttle, capacity, mailbox::ring, this::ringSoon);
            executor = new PacedExecutor(context, throttle, new Sensor(longestWait.toNanos() / 1e9),
                () -> mailbox.size() + gate.held());
            router = SignalRouter.join(executor, conf, context);
        }

        private void ringSoon() {
            if (!alarmSet.get() && !alarmSet.getAndSet(true)) {
                router.soon(() -> {
                    alarmSet.set(false);
                    mailbox.ring();
                }, SOON_MILLIS);
            }
        }
    }

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector collector) {
        inner.prepare(conf, context, collector);
        watch(Mailbox.behind(collector, context), conf, context);
    }

    void watch(Optional<Mailbox> queue, Map<String, Object> conf, TopologyContext context) {
        shared = (Shared) context.getExecutorData(KEY);
        if (shared == null) {
            shared = queue.map(mailbox -> new Shared(mailbox, longestWait, conf, context)).orElse(null);
            context.setExecutorData(KEY, shared);
        }
        if (shared == null) {
            LoggerFactory.getLogger(PacedBolt.class).warn("Stormvane: {} has no stepwise backpressure, as its receive queue was not found. "
                + "Put that wrapper outside any other.", context.getThisComponentId());
        }
    }

    @Override
    public void execute(Tuple tuple) {
        // Ticks come from the system task, whose id is negative.
        if (shared != null && tuple.getSourceTask() >= 0) {
            shared.gate.pass(inner, tuple);
            return;
        }
        if (shared == null || !shared.mailbox.answers(tuple)) {
            inner.execute(tuple);
        }
        if (shared != null) {
            shared.gate.release();
        }
    }

    @Override
    public void cleanup() {
        if (shared != null) {
            shared.router.leave(shared.executor);
        }
        inner.cleanup();
    }
}
