package io.stormvane.internal.lab;

import java.util.Map;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichBolt;

/** A bolt that emits nothing, and acks when it sees fit. */
abstract class AckingBolt extends BaseRichBolt {
    private static final long serialVersionUID = 1L;

    transient OutputCollector collector;

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector output) {
        collector = output;
        start(conf, context);
    }

    void start(Map<String, Object> conf, TopologyContext context) {
    }

    static void daemon(Runnable work) {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
    }
}
