package io.stormvane;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.storm.daemon.nimbus.Nimbus;
import org.apache.storm.metric.StormMetricsRegistry;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.ExecutorDetails;
import org.apache.storm.scheduler.SchedulerAssignmentImpl;
import org.apache.storm.scheduler.SupervisorDetails;
import org.apache.storm.scheduler.Topologies;
import org.apache.storm.scheduler.TopologyDetails;
import org.apache.storm.scheduler.WorkerSlot;
import org.apache.storm.scheduler.resource.normalization.ResourceMetrics;
import org.apache.storm.testing.TestWordCounter;
import org.apache.storm.testing.TestWordSpout;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.utils.Utils;

/** Calls the shim as Nimbus does: with a new Cluster in each round, built from the last round's assignments. */
final class Rig implements AutoCloseable {
    static final Path BINARY = Path.of(System.getProperty("stormvane.dist", "../../dist/stormvane"), "bin", "stormvane").toAbsolutePath();

    final Map<String, Object> conf = new HashMap<>(Utils.readDefaultConfig());
    final StormMetricsRegistry registry = new StormMetricsRegistry();
    final StormvaneScheduler scheduler = new StormvaneScheduler();
    final Map<String, SupervisorDetails> supervisors = new HashMap<>();
    final Set<String> blacklist = new HashSet<>();
    Cluster cluster;

    private final Map<String, TopologyDetails> topologies = new HashMap<>();
    private final Map<String, Map<ExecutorDetails, WorkerSlot>> stored = new HashMap<>();
    private final Map<String, String> statuses = new HashMap<>();
    private final Set<WorkerSlot> deadPorts = new HashSet<>();
    private final ResourceMetrics metrics = new ResourceMetrics(registry);

    /** Supervisors are n0, n1, … with ports from 1. */
    Rig(Path dataDir, int nodes, int slots) {
        conf.putAll(Map.of("stormvane.data.dir", dataDir.toString(), "stormvane.optimizer.binary", BINARY.toString(),
            "stormvane.http.address", "127.0.0.1:0", "stormvane.record.enabled", false, "stormvane.timeout.ms", 60_000));
        for (int n = 0; n < nodes; n++) {
            List<Integer> ports = new ArrayList<>();
            while (ports.size() < slots) {
                ports.add(ports.size() + 1);
            }
            supervisors.put("n" + n, new SupervisorDetails("n" + n, "n" + n, null, ports,
                Map.of("cpu.pcore.percent", 400.0, "memory.mb", 4096.0)));
        }
    }

    Rig prepare() {
        scheduler.prepare(conf, registry);
        return this;
    }

    /** A bolt has task 1, and a spout the rest. */
    void submit(String id, int workers, int executors) {
        submit(id, workers, executors, Map.of(), graph -> { });
    }

    /** More components may be added, and get one executor each after those of the spout. */
    void submit(String id, int workers, int executors, Map<String, Object> settings, Consumer<TopologyBuilder> more) {
        TopologyBuilder graph = new TopologyBuilder();
        graph.setSpout("spout", new TestWordSpout());
        graph.setBolt("bolt", new TestWordCounter()).shuffleGrouping("spout");
        more.accept(graph);
        Map<ExecutorDetails, String> components = new HashMap<>();
        for (int task = 1; task <= executors; task++) {
            components.put(new ExecutorDetails(task, task), task == 1 ? "bolt" : "spout");
        }
        new TreeSet<>(graph.createTopology().get_bolts().keySet()).stream().filter(bolt -> !bolt.equals("bolt")).forEach(bolt ->
            components.put(new ExecutorDetails(components.size() + 1, components.size() + 1), bolt));
        Map<String, Object> own = new HashMap<>(conf);
        own.putAll(settings);
        own.put("topology.name", id);
        topologies.put(id, new TopologyDetails(id, own, graph.createTopology(), workers, components, topologies.size(), "owner"));
    }

    void alreadyRuns(String id, String node, int port, int... tasks) {
        for (int task : tasks) {
            stored.computeIfAbsent(id, key -> new HashMap<>()).put(new ExecutorDetails(task, task), new WorkerSlot(node, port));
        }
    }

    /** The worker's executors arrive unassigned in the next round, and its port is hidden. */
    void workerDies(String id, String slot) {
        WorkerSlot dead = new WorkerSlot(slot.split(":")[0], Integer.parseInt(slot.split(":")[1]));
        stored.get(id).values().removeIf(dead::equals);
        deadPorts.add(dead);
    }

    void rebalanceRound(String id) {
        stored.remove(id);
        round();
    }

    void round() {
        Map<String, SchedulerAssignmentImpl> assignments = new HashMap<>();
        stored.forEach((id, slots) -> {
            Map<ExecutorDetails, WorkerSlot> rebuilt = new HashMap<>();
            slots.forEach(rebuilt::put);
            assignments.put(id, new SchedulerAssignmentImpl(id, rebuilt, null, null));
        });
        Map<String, SupervisorDetails> visible = new HashMap<>();
        supervisors.forEach((id, node) -> {
            Set<Integer> ports = new HashSet<>(node.getAllPorts());
            ports.removeIf(port -> deadPorts.contains(new WorkerSlot(id, port)));
            visible.put(id, new SupervisorDetails(id, node.getHost(), node.getSchedulerMeta(), ports,
                node.getTotalResources().toNormalizedMap()));
        });
        deadPorts.clear();
        cluster = new Cluster(new Nimbus.StandaloneINimbus(), metrics, visible, assignments, new Topologies(topologies), conf);
        cluster.setBlacklistedHosts(blacklist);
        cluster.setStatusMap(statuses);
        scheduler.schedule(cluster.getTopologies(), cluster);
        assertFalse(Thread.currentThread().isInterrupted(), "a leftover interrupt stops Nimbus's timer");
        statuses.putAll(cluster.getStatusMap());
        stored.clear();
        cluster.getAssignments().forEach((id, assignment) -> stored.put(id, new HashMap<>(assignment.getExecutorToSlot())));
    }

    /** Maps "node:port" to the first tasks of the executors there. */
    Map<String, Set<Integer>> workers(String id) {
        Map<String, Set<Integer>> workers = new TreeMap<>();
        stored.getOrDefault(id, Map.of()).forEach((executor, slot) ->
            workers.computeIfAbsent(slot.getId(), key -> new TreeSet<>()).add(executor.getStartTask()));
        return workers;
    }

    int unplaced(String id) {
        return cluster.getUnassignedExecutors(topologies.get(id)).size();
    }

    String status(String id) {
        return statuses.getOrDefault(id, "");
    }

    void assertStatus(String id, String part) {
        assertTrue(status(id).contains(part), status(id));
    }

    long fallbacks() {
        return registry.registerMeter("stormvane:num-fallbacks").getCount();
    }

    static void await(BooleanSupplier condition) throws InterruptedException {
        for (int i = 0; !condition.getAsBoolean(); i++) {
            assertTrue(i < 1200, "the condition did not come true in a minute");
            Thread.sleep(50);
        }
    }

    @Override
    public void close() {
        scheduler.cleanup();
        // The child writes to its data folder, which the test is about to delete.
        ProcessHandle.current().children().forEach(child -> child.onExit().join());
    }
}
