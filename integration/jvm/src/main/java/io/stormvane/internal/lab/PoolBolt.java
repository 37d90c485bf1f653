package io.stormvane.internal.lab;

import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.Utils;

/** Does a hundred tuples a second on threads of its own, so that execute takes no time. */
final class PoolBolt extends BaseRichBolt {
    private static final long serialVersionUID = 1L;
    private static final int THREADS = 2;
    private static final int MILLIS = 20;

    private transient OutputCollector collector;
    private transient ExecutorService pool;

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector output) {
        collector = output;
        pool = Executors.newFixedThreadPool(THREADS);
    }

    @Override
    public void execute(Tuple tuple) {
        pool.execute(() -> {
            Utils.sleep(MILLIS);
            synchronized (collector) {
                collector.ack(tuple);
            }
        });
    }

    @Override
    public void cleanup() {
        pool.shutdownNow();
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
    }
}
