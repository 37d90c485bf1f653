package io.stormvane.internal.lab;

import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Tuple;

/** Acks what it has gathered from a thread that sleeps in between, which is always there and never the limit. */
final class FlushBolt extends AckingBolt {
    private static final long serialVersionUID = 1L;
    private static final int PERIOD_MILLIS = 250;

    private transient Queue<Tuple> batch;

    @Override
    void start(Map<String, Object> conf, TopologyContext context) {
        batch = new ConcurrentLinkedQueue<>();
        daemon(() -> {
            while (!Thread.interrupted()) {
                Work.block(PERIOD_MILLIS);
                for (Tuple tuple = batch.poll(); tuple != null; tuple = batch.poll()) {
                    collector.ack(tuple);
                }
            }
        });
    }

    @Override
    public void execute(Tuple tuple) {
        batch.add(tuple);
    }
}
