package io.stormvane.internal.lab;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** Emits a number once it has come twice. */
final class PairBolt extends BaseRichBolt {
    private static final long serialVersionUID = 1L;

    private transient OutputCollector collector;
    private transient Map<Long, Tuple> waiting;

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector output) {
        collector = output;
        waiting = new HashMap<>();
    }

    @Override
    public void execute(Tuple tuple) {
        Long number = tuple.getLong(0);
        Tuple first = waiting.remove(number);
        if (first == null) {
            waiting.put(number, tuple);
            return;
        }
        collector.emit(List.of(first, tuple), new Values(number));
        collector.ack(first);
        collector.ack(tuple);
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        declarer.declare(new Fields("number"));
    }
}
