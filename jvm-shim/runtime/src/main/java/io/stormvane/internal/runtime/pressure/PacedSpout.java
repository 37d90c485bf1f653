package io.stormvane.internal.runtime.pressure;

import io.stormvane.internal.runtime.SpoutWrapper;
import java.util.List;
import java.util.Map;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.IRichSpout;

/** Skips the spout's turn while it is over its limit. Acks and fails go on as ever. */
public final class PacedSpout extends SpoutWrapper {
    private static final long serialVersionUID = 1L;
    private static final String KEY = PacedSpout.class.getName();
    /** A spout with a backlog would fill every queue before the first signal. From this rate it takes two seconds to a million. */
    private static final double FIRST_RATE = 100;

    private transient PacedExecutor executor;
    private transient Throttle throttle;
    private transient SignalRouter router;

    public PacedSpout(IRichSpout inner) {
        super(inner);
    }

    @Override
    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector collector) {
        executor = (PacedExecutor) context.getExecutorData(KEY);
        boolean first = executor == null;
        if (first) {
            executor = new PacedExecutor(context, new Throttle(FIRST_RATE, System::nanoTime), new Sensor(1), () -> 0);
            context.setExecutorData(KEY, executor);
        }
        throttle = executor.throttle;
        openInner(conf, context, new SpoutOutputCollector(collector) {
            @Override
            public List<Integer> emit(String stream, List<Object> values, Object id) {
                throttle.spend();
                return super.emit(stream, values, id);
            }

            @Override
            public void emitDirect(int task, String stream, List<Object> values, Object id) {
                throttle.spend();
                super.emitDirect(task, stream, values, id);
            }
        });
        router = first ? SignalRouter.join(executor, conf, context) : null;
    }

    @Override
    public void nextTuple() {
        if (throttle.allows()) {
            inner.nextTuple();
        }
    }

    @Override
    public void close() {
        if (router != null) {
            router.leave(executor);
        }
        inner.close();
    }
}
