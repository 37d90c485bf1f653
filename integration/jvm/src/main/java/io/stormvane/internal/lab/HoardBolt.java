package io.stormvane.internal.lab;

import java.util.Map;
import java.util.Random;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Tuple;

/** Keeps a cache that fills most of the heap, and replaces a part of it with each tuple. */
final class HoardBolt extends AckingBolt {
    private static final long serialVersionUID = 1L;
    private static final double SHARE_OF_HEAP = 0.7;
    private static final int ENTRY_BYTES = 256;
    private static final int ENTRIES_PER_TUPLE = 200;

    private transient byte[][] cache;
    private transient Random random;

    @Override
    void start(Map<String, Object> conf, TopologyContext context) {
        cache = new byte[(int) (SHARE_OF_HEAP * Runtime.getRuntime().maxMemory() / ENTRY_BYTES)][ENTRY_BYTES];
        random = new Random(context.getThisTaskId());
    }

    @Override
    public void execute(Tuple tuple) {
        for (int i = 0; i < ENTRIES_PER_TUPLE; i++) {
            cache[random.nextInt(cache.length)] = new byte[ENTRY_BYTES];
        }
        collector.ack(tuple);
    }
}
