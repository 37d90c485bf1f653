package io.stormvane.internal.lab;

import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.Utils;

/** Crawls on the host in lab.slow.host, as one does that is far from its database. No model can know that beforehand. */
final class SlowHostBolt extends LabBolt {
    private static final long serialVersionUID = 1L;
    private static final int SLOW_MILLIS = 200;

    private boolean slow;

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context) {
        slow = Utils.readStormConfig().get(Config.STORM_LOCAL_HOSTNAME).equals(conf.get("lab.slow.host"));
    }

    @Override
    public void execute(Tuple tuple, BasicOutputCollector collector) {
        if (slow) {
            Utils.sleep(SLOW_MILLIS);
        }
    }
}
