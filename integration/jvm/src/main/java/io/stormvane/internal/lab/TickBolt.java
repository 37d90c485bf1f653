package io.stormvane.internal.lab;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.TupleUtils;

/** Gathers tuples, and writes them out on each second's tick, which takes a time for each. */
final class TickBolt extends AckingBolt {
    private static final long serialVersionUID = 1L;

    private final int blockedMillis;
    private transient List<Tuple> batch;

    TickBolt(int blockedMillis) {
        this.blockedMillis = blockedMillis;
    }

    @Override
    void start(Map<String, Object> conf, TopologyContext context) {
        batch = new ArrayList<>();
    }

    @Override
    public void execute(Tuple tuple) {
        if (!TupleUtils.isTick(tuple)) {
            batch.add(tuple);
            return;
        }
        for (Tuple written : batch) {
            Work.block(blockedMillis);
            collector.ack(written);
        }
        batch.clear();
    }

    @Override
    public Map<String, Object> getComponentConfiguration() {
        return Map.of(Config.TOPOLOGY_TICK_TUPLE_FREQ_SECS, 1);
    }
}
