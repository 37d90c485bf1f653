package io.stormvane.internal.lab;

import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Tuple;

/** Blocks for each tuple, and counts it for the witness, who without ackers learns nothing from the spout. */
final class CountingBolt extends AckingBolt {
    private static final long serialVersionUID = 1L;

    private final int blockedMillis;
    private transient ByteBuffer counts;

    CountingBolt(int blockedMillis) {
        this.blockedMillis = blockedMillis;
    }

    @Override
    void start(Map<String, Object> conf, TopologyContext context) {
        counts = Witness.counts(conf, context);
    }

    @Override
    public void execute(Tuple tuple) {
        Work.block(blockedMillis);
        Witness.count(counts, Witness.PROCESSED);
        collector.ack(tuple);
    }
}
