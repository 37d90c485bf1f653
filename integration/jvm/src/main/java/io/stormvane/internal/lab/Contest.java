package io.stormvane.internal.lab;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.minidev.json.JSONValue;
import org.apache.storm.metric.StormMetricsRegistry;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.ExecutorDetails;
import org.apache.storm.scheduler.IScheduler;
import org.apache.storm.scheduler.SchedulerAssignment;
import org.apache.storm.scheduler.SupervisorDetails;
import org.apache.storm.scheduler.Topologies;
import org.apache.storm.scheduler.TopologyDetails;
import org.apache.storm.scheduler.WorkerSlot;
import org.apache.storm.scheduler.resource.normalization.ResourceMetrics;
import org.apache.storm.utils.ReflectionUtils;

/**
 * Lets several schedulers share one lab. Each new topology is placed by the class that its lab.scheduler
 * names, which sees the cluster as if nothing else ran there: the contenders take turns at running.
 * A topology with lab.preview gets no workers: its status says where they would have been.
 * The class in Nimbus's lab.watcher, if any, then gets the whole cluster.
 */
public final class Contest implements IScheduler {
    private final Map<String, IScheduler> contenders = new HashMap<>();
    private final Map<String, String> previews = new HashMap<>();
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
        String id = topology.getId();
        if (topology.getConf().containsKey("lab.preview")) {
            previews.computeIfAbsent(id, key -> describe(topology, placeAlone(topology, cluster)));
            cluster.setStatus(id, previews.get(id));
            return;
        }
        Cluster alone = placeAlone(topology, cluster);
        workers(id, alone).forEach((slot, executors) -> cluster.assign(slot, id, executors));
        cluster.setStatus(id, alone.getStatusMap().getOrDefault(id, ""));
    }

    private Cluster placeAlone(TopologyDetails topology, Cluster cluster) {
        Cluster alone = new Cluster(cluster.getINimbus(), new ResourceMetrics(new StormMetricsRegistry()),
            emptyNodes(cluster), Map.of(), new Topologies(topology), conf);
        String className = topology.getConf().get("lab.scheduler").toString();
        contenders.computeIfAbsent(className, this::start).schedule(alone.getTopologies(), alone);
        return alone;
    }

    /** All have as many ports, or the other contenders' workers would steer a scheduler that counts free slots. */
    private static Map<String, SupervisorDetails> emptyNodes(Cluster cluster) {
        int fewest = cluster.getSupervisors().values().stream()
            .mapToInt(node -> cluster.getAvailablePorts(node).size()).min().orElse(0);
        Map<String, SupervisorDetails> nodes = new HashMap<>();
        cluster.getSupervisors().forEach((id, node) -> {
            List<Integer> ports = new ArrayList<>(cluster.getAvailablePorts(node)).subList(0, fewest);
            Map<String, Double> capacity = node.getTotalResources().toNormalizedMap();
            nodes.put(id, new SupervisorDetails(id, node.getHost(), null, ports, capacity));
        });
        return nodes;
    }

    static Map<WorkerSlot, Collection<ExecutorDetails>> workers(String topologyId, Cluster cluster) {
        SchedulerAssignment assignment = cluster.getAssignmentById(topologyId);
        return assignment == null ? Map.of() : assignment.getSlotToExecutors();
    }

    /** JSON with the fields that LabClient gives a running topology. */
    private static String describe(TopologyDetails topology, Cluster cluster) {
        Map<String, Map<Integer, String>> workers = new HashMap<>();
        workers(topology.getId(), cluster).forEach((slot, executors) -> {
            Map<Integer, String> components = new HashMap<>();
            executors.forEach(each -> components.put(each.getStartTask(), topology.getComponentFromExecutor(each)));
            workers.put(cluster.getHost(slot.getNodeId()) + ":" + slot.getPort(), components);
        });
        String status = cluster.getStatusMap().getOrDefault(topology.getId(), "");
        return JSONValue.toJSONString(Map.of("workers", workers, "sched_status", status));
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
