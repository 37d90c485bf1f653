package io.stormvane.internal.lab;

import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.storm.hooks.BaseTaskHook;
import org.apache.storm.hooks.info.SpoutAckInfo;
import org.apache.storm.task.TopologyContext;

/** Counts acks as TrackedSpout does, for spouts that others wrote. Storm tells hooks of every ack, sampled or not. */
public final class AckCounter extends BaseTaskHook {
    private ByteBuffer acked;

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context) {
        if (context.getRawTopology().get_spouts().containsKey(context.getThisComponentId())) {
            acked = TaskFiles.map(conf.get(TaskFiles.COUNTERS), context, Long.BYTES);
        }
    }

    @Override
    public void spoutAck(SpoutAckInfo info) {
        acked.putLong(0, acked.getLong(0) + 1);
    }
}
