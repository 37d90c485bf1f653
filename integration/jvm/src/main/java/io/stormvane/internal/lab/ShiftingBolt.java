package io.stormvane.internal.lab;

import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Tuple;

/** Blocks for each tuple, for as many milliseconds as the first byte of the file in lab.cost says at that moment. */
final class ShiftingBolt extends AckingBolt {
    private static final long serialVersionUID = 1L;

    private transient ByteBuffer millis;

    @Override
    void start(Map<String, Object> conf, TopologyContext context) {
        millis = TaskFiles.map(conf.get("lab.cost").toString(), 1);
    }

    @Override
    public void execute(Tuple tuple) {
        Work.block(millis.get(0));
        collector.ack(tuple);
    }
}
