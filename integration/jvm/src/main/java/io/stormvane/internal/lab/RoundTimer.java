package io.stormvane.internal.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import net.minidev.json.JSONValue;
import org.apache.storm.daemon.nimbus.Nimbus;
import org.apache.storm.metric.StormMetricsRegistry;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.ExecutorDetails;
import org.apache.storm.scheduler.IScheduler;
import org.apache.storm.scheduler.SchedulerAssignmentImpl;
import org.apache.storm.scheduler.SupervisorDetails;
import org.apache.storm.scheduler.Topologies;
import org.apache.storm.scheduler.TopologyDetails;
import org.apache.storm.scheduler.WorkerSlot;
import org.apache.storm.scheduler.resource.normalization.ResourceMetrics;
import org.apache.storm.utils.ReflectionUtils;
import org.apache.storm.utils.Utils;

/**
 * Times one scheduler as Nimbus would call it. A run is three rounds: on the empty cluster, with nothing to do,
 * and after the node with the most workers is lost. The arguments are a file with the job, and one for the result.
 */
public final class RoundTimer {
    private static final int SETTLE_MILLIS = 2000;

    private final Map<String, Object> conf = new HashMap<>(Utils.readDefaultConfig());
    private final StormMetricsRegistry registry = new StormMetricsRegistry();
    private final ResourceMetrics metrics = new ResourceMetrics(registry);
    private final Map<String, List<Double>> millis = new HashMap<>();
    private final ClusterFile file;
    private final IScheduler scheduler;
    private int restarts;

    private RoundTimer(Request job) {
        conf.putAll(job.map("conf"));
        file = new ClusterFile(new Request(job.map("cluster")));
        scheduler = ReflectionUtils.newInstance(job.text("scheduler"));
        scheduler.prepare(conf, registry);
    }

    /** Runs the job. */
    public static void main(String[] args) throws IOException, InterruptedException {
        Request job = new Request(Utils.parseJson(Files.readString(Path.of(args[0]))));
        RoundTimer timer = new RoundTimer(job);
        Thread.sleep(SETTLE_MILLIS);
        List<List<Map<String, Object>>> plan = null;
        for (int run = 0; run < job.number("runs"); run++) {
            plan = timer.run("-" + run);
        }
        Files.writeString(Path.of(args[1]), JSONValue.toJSONString(Map.of("millis", timer.millis, "plan", plan, "restarts", timer.restarts,
            "fallbacks", timer.registry.registerMeter("stormvane:num-fallbacks").getCount(), "optimizer_peak_kb", childPeakKb())));
        timer.scheduler.cleanup();
        System.exit(0);
    }

    /** Returns the workers of each topology after the first round. */
    private List<List<Map<String, Object>>> run(String idSuffix) {
        List<TopologyDetails> topologies = file.topologies(conf, idSuffix);
        Map<String, SupervisorDetails> supervisors = file.supervisors();
        Cluster cold = round("cold", topologies, supervisors, null);
        Cluster idle = round("idle", topologies, supervisors, cold);
        supervisors.remove(Collections.max(supervisors.keySet(),
            Comparator.comparing((String id) -> idle.getUsedPorts(supervisors.get(id)).size()).thenComparing(id -> id)));
        round("repair", topologies, supervisors, idle);
        List<List<Map<String, Object>>> plan = new ArrayList<>();
        for (TopologyDetails topology : topologies) {
            List<Map<String, Object>> workers = new ArrayList<>();
            Contest.workers(topology.getId(), cold)
                .forEach((slot, executors) -> workers.add(describe(topology, slot, executors)));
            plan.add(workers);
        }
        return plan;
    }

    private Cluster round(String kind, List<TopologyDetails> topologies, Map<String, SupervisorDetails> supervisors, Cluster before) {
        Map<String, SchedulerAssignmentImpl> assignments = new HashMap<>();
        if (before != null) {
            before.getAssignments().forEach((id, assignment) -> {
                Map<ExecutorDetails, WorkerSlot> alive = new HashMap<>(assignment.getExecutorToSlot());
                alive.values().removeIf(slot -> !supervisors.containsKey(slot.getNodeId()));
                assignments.put(id, new SchedulerAssignmentImpl(id, alive, null, null));
            });
        }
        Topologies all = new Topologies(topologies.toArray(new TopologyDetails[0]));
        Cluster cluster = new Cluster(new Nimbus.StandaloneINimbus(), metrics, supervisors, assignments, all, conf);
        cluster.setNetworkTopography(file.racks());
        System.gc();
        long began = System.nanoTime();
        scheduler.schedule(all, cluster);
        millis.computeIfAbsent(kind, key -> new ArrayList<>()).add((System.nanoTime() - began) / 1e6);
        assignments.forEach((id, alive) -> alive.getSlotToExecutors().forEach((slot, executors) -> {
            Collection<ExecutorDetails> now = Contest.workers(id, cluster).getOrDefault(slot, List.of());
            if (!new HashSet<>(executors).equals(new HashSet<>(now))) {
                restarts++;
            }
        }));
        return cluster;
    }

    private static Map<String, Object> describe(TopologyDetails topology, WorkerSlot slot, Collection<ExecutorDetails> executors) {
        Map<String, Integer> counts = new TreeMap<>();
        Map<String, Integer> firstTasks = new TreeMap<>();
        double cpu = 0;
        double memory = 0;
        for (ExecutorDetails executor : executors) {
            counts.merge(topology.getComponentFromExecutor(executor), 1, Integer::sum);
            firstTasks.merge(topology.getComponentFromExecutor(executor), executor.getStartTask(), Math::min);
            cpu += topology.getTotalCpuReqTask(executor);
            memory += topology.getTotalMemReqTask(executor);
        }
        return Map.of("node", Integer.parseInt(slot.getNodeId()), "counts", counts, "first_tasks", firstTasks,
            "cpu", cpu, "memory", memory);
    }

    private static long childPeakKb() throws IOException {
        for (ProcessHandle child : ProcessHandle.current().children().toArray(ProcessHandle[]::new)) {
            for (String line : Files.readAllLines(Path.of("/proc/" + child.pid() + "/status"))) {
                if (line.startsWith("VmHWM:")) {
                    return Long.parseLong(line.replaceAll("\\D", ""));
                }
            }
        }
        return 0;
    }
}
