package io.stormvane.internal.lab;

import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Tuple;

/** Does a hundred tuples a second on threads of its own, so that execute takes no time. */
final class PoolBolt extends AckingBolt {
    private static final long serialVersionUID = 1L;
    private static final int THREADS = 2;
    private static final int MILLIS = 20;

    private transient ExecutorService pool;

    @Override
    void start(Map<String, Object> conf, TopologyContext context) {
        pool = Executors.newFixedThreadPool(THREADS);
    }

    @Override
    public void execute(Tuple tuple) {
        pool.execute(() -> {
            Work.block(MILLIS);
            synchronized (collector) {
                collector.ack(tuple);
            }
        });
    }

    @Override
    public void cleanup() {
        pool.shutdownNow();
    }
}
