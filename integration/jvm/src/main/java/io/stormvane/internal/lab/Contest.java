package io.stormvane.internal.lab;

import java.util.HashMap;
import java.util.Map;
import org.apache.storm.metric.StormMetricsRegistry;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.IScheduler;
import org.apache.storm.scheduler.SchedulerAssignment;
import org.apache.storm.scheduler.SupervisorDetails;
import org.apache.storm.scheduler.Topologies;
import org.apache.storm.scheduler.TopologyDetails;
import org.apache.storm.scheduler.resource.normalization.ResourceMetrics;
import org.apache.storm.utils.ReflectionUtils;

/**
 * Lets several schedulers share one lab. Each new topology is placed by the class that its lab.scheduler
 * names, which sees the cluster as if nothing else ran there: the contenders take turns at running.
 * The class in Nimbus's lab.watcher, if any, then gets the whole cluster.
 */
public final class Contest implements IScheduler {
    private final Map<String, IScheduler> contenders = new HashMap<>();
    private Map<String, Object> conf;

    @Override
    public void prepare(Map<String, Object> nimbusConf, StormMetricsRegistry registry) {
        conf = nimbusConf;
    }

    @Override
    public void schedule(Topologies topologies, Cluster cluster) {
        for (TopologyDetails topology : topologies) {
            if (cluster.getUsedSlotsByTopologyId(topology.getId()).isEmpty()) {
                place(topology, cluster);
            }
        }
        if (conf.get("lab.watcher") != null) {
            contenders.computeIfAbsent(conf.get("lab.watcher").toString(), this::start).schedule(topologies, cluster);
        }
    }

    private void place(TopologyDetails topology, Cluster cluster) {
        Map<String, SupervisorDetails> free = new HashMap<>();
        cluster.getSupervisors().forEach((id, node) -> free.put(id,
            new SupervisorDetails(id, node.getHost(), null, cluster.getAvailablePorts(node), node.getTotalResources().toNormalizedMap())));
        Cluster empty = new Cluster(cluster.getINimbus(), new ResourceMetrics(new StormMetricsRegistry()), free, Map.of(),
            new Topologies(topology), conf);
        contenders.computeIfAbsent(topology.getConf().get("lab.scheduler").toString(), this::start).schedule(empty.getTopologies(), empty);
        SchedulerAssignment assignment = empty.getAssignmentById(topology.getId());
        if (assignment != null) {
            assignment.getSlotToExecutors().forEach((slot, executors) -> cluster.assign(slot, topology.getId(), executors));
        }
        cluster.setStatus(topology.getId(), empty.getStatusMap().getOrDefault(topology.getId(), ""));
    }

    private IScheduler start(String className) {
        IScheduler scheduler = ReflectionUtils.newInstance(className);
        scheduler.prepare(conf, new StormMetricsRegistry());
        return scheduler;
    }

    @Override
    public Map<String, Map<String, Double>> config() {
        return Map.of();
    }

    @Override
    public void cleanup() {
        contenders.values().forEach(IScheduler::cleanup);
    }
}
