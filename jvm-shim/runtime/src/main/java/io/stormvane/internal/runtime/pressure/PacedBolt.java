package io.stormvane.internal.runtime.pressure;

import io.stormvane.internal.pressure.Pressure;
import io.stormvane.internal.runtime.BoltWrapper;
import java.time.Duration;
import java.util.Map;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.tuple.Tuple;

/** Gives a bolt a short queue. */
public final class PacedBolt extends BoltWrapper {
    private static final long serialVersionUID = 1L;

    private final Duration longestWait;

    public PacedBolt(IRichBolt inner, Duration longestWait) {
        super(inner);
        this.longestWait = longestWait;
    }

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector collector) {
        Pressure.shortenQueue(context, longestWait);
        inner.prepare(conf, context, collector);
    }

    @Override
    public void execute(Tuple tuple) {
        inner.execute(tuple);
    }

    @Override
    public void cleanup() {
        inner.cleanup();
    }
}
