package io.stormvane.internal.lab;

import java.util.Map;
import org.apache.storm.hooks.BaseTaskHook;
import org.apache.storm.hooks.info.EmitInfo;
import org.apache.storm.task.TopologyContext;

/** A task hook that makes each tuple dear to its acker. Two cores cannot otherwise send an acker more than it can do. */
public final class CostlyAckers extends BaseTaskHook {
    private static final int MICROS = 500;

    private boolean acker;

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context) {
        acker = context.getThisComponentId().equals("__acker");
    }

    @Override
    public void emit(EmitInfo info) {
        if (acker) {
            Work.burn(MICROS);
        }
    }
}
