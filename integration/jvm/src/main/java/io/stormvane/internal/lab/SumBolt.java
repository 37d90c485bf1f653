package io.stormvane.internal.lab;

import java.util.Map;
import org.apache.storm.state.KeyValueState;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.base.BaseStatefulBolt;
import org.apache.storm.tuple.Tuple;

/** Keeps a sum in Storm's checkpointed state. */
final class SumBolt extends BaseStatefulBolt<KeyValueState<String, Long>> {
    private static final long serialVersionUID = 1L;

    private final int blockedMillis;
    private transient OutputCollector collector;
    private transient KeyValueState<String, Long> state;

    SumBolt(int blockedMillis) {
        this.blockedMillis = blockedMillis;
    }

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector output) {
        collector = output;
    }

    @Override
    public void initState(KeyValueState<String, Long> restored) {
        state = restored;
    }

    @Override
    public void execute(Tuple tuple) {
        Work.block(blockedMillis);
        state.put("sum", state.get("sum", 0L) + tuple.getLong(0));
        collector.ack(tuple);
    }
}
