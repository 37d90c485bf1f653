package io.stormvane.internal.runtime.pressure;

import io.stormvane.internal.pressure.Pressure;
import io.stormvane.internal.pressure.Throttle;
import io.stormvane.internal.runtime.SpoutWrapper;
import java.util.List;
import java.util.Map;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.IRichSpout;

/** Skips the spout's turn while it is over its limit. Acks and fails go on as ever. */
public final class PacedSpout extends SpoutWrapper {
    private static final long serialVersionUID = 1L;

    /** Null where Storm's counts were not found. */
    private transient Throttle throttle;

    public PacedSpout(IRichSpout inner) {
        super(inner);
    }

    @Override
    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector collector) {
        throttle = Pressure.throttle(context).orElse(null);
        if (throttle == null) {
            inner.open(conf, context, collector);
            return;
        }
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
    }

    @Override
    public void nextTuple() {
        if (throttle == null || throttle.allows()) {
            inner.nextTuple();
        }
    }

    @Override
    public void close() {
        inner.close();
    }
}
