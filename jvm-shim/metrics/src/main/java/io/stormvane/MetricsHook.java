package io.stormvane;

import io.stormvane.internal.metrics.Stepwise;
import io.stormvane.internal.metrics.TaskProbe;
import io.stormvane.internal.metrics.WorkerProbe;
import io.stormvane.internal.pressure.Throttle;
import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.daemon.Acker;
import org.apache.storm.hooks.BaseTaskHook;
import org.apache.storm.hooks.ITaskHook;
import org.apache.storm.hooks.info.BoltAckInfo;
import org.apache.storm.hooks.info.BoltExecuteInfo;
import org.apache.storm.hooks.info.BoltFailInfo;
import org.apache.storm.hooks.info.EmitInfo;
import org.apache.storm.hooks.info.SpoutAckInfo;
import org.apache.storm.hooks.info.SpoutFailInfo;
import org.apache.storm.task.TopologyContext;
import org.slf4j.LoggerFactory;

/**
 * Measures a task for Stormvane. Name this class in {@code topology.auto.task.hooks}, once every supervisor has its jar.
 * Its callbacks only count, and pace the spouts of a topology that asks for stepwise backpressure. All else happens on threads of its
 * own, and nothing that fails there reaches the topology.
 */
public class MetricsHook extends BaseTaskHook {
    /** Null where nothing is measured. */
    private TaskProbe probe;
    /** Null except in an acker that the hook may leave. */
    private TopologyContext acker;
    /** Null except in a spout under stepwise backpressure. */
    private Throttle throttle;

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context) {
        try {
            throttle = Stepwise.fit(conf, context).orElse(null);
            probe = WorkerProbe.attach(conf, context);
            // In a LocalCluster no process ends with the worker, so the hook has to stay for its cleanup.
            boolean local = "local".equals(conf.get(Config.STORM_CLUSTER_MODE));
            acker = !local && Acker.ACKER_COMPONENT_ID.equals(context.getThisComponentId()) ? context : null;
        } catch (Throwable e) {
            LoggerFactory.getLogger(MetricsHook.class).warn("Stormvane: this worker will not be measured", e);
        }
    }

    @Override
    public void emit(EmitInfo info) {
        if (throttle != null) {
            throttle.awaitAndSpend();
        }
        if (probe != null) {
            probe.emitted(info.stream, info.values, info.outTasks);
        }
    }

    @Override
    public void boltExecute(BoltExecuteInfo info) {
        if (probe != null) {
            probe.executed(info.tuple, info.executeLatencyMs);
        }
        if (acker != null) {
            leaveAcker();
        }
    }

    /**
     * A third of all callbacks are the ackers', and calling a hook costs Storm more than counting costs us. Their thread
     * is known by now, and their senders count their tuples. Beside another hook, leaving would save nothing.
     */
    private void leaveAcker() {
        List<ITaskHook> hooks = acker.getHooks();
        if (hooks.size() == 1) {
            hooks.remove(this);
        }
    }

    @Override
    public void boltAck(BoltAckInfo info) {
        if (probe != null) {
            probe.acked(info.tuple, info.processLatencyMs);
        }
    }

    @Override
    public void spoutAck(SpoutAckInfo info) {
        if (probe != null) {
            probe.completed(info.completeLatencyMs);
        }
    }

    @Override
    public void boltFail(BoltFailInfo info) {
        if (probe != null) {
            probe.failed(info.tuple);
        }
    }

    @Override
    public void spoutFail(SpoutFailInfo info) {
        if (probe != null) {
            probe.lost();
        }
    }

    @Override
    public void cleanup() {
        if (probe != null) {
            probe.close();
        }
    }
}
