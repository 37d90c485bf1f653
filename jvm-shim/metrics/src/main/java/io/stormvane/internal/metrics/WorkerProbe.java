package io.stormvane.internal.metrics;

import io.stormvane.internal.metrics.wire.Report;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.storm.task.TopologyContext;
import org.slf4j.LoggerFactory;

/** Gathers one worker's executors, and makes its reports. */
public final class WorkerProbe {
    private static final String KEY = WorkerProbe.class.getName();
    /** A LocalCluster runs several workers in one process. */
    private static final Map<String, WorkerProbe> BY_SLOT = new ConcurrentHashMap<>();

    private final String topology;
    private final int port;
    private final long incarnation = ThreadLocalRandom.current().nextLong();
    private final long startNanos = System.nanoTime();
    private final Map<String, Object> topologyConf;
    private final Set<Integer> unattached;
    private final Optional<StormGauges> gauges;
    private final Sizer sizer = new Sizer();
    private final List<ExecutorProbe> executors = new ArrayList<>();
    private final KeySketches keys = new KeySketches(this::trouble);
    private final AtomicBoolean troubled = new AtomicBoolean();
    private final Reporting reporting = new Reporting(this);
    private final HelperWatch helperWatch = new HelperWatch(reporting::watchHelpers);

    private WorkerProbe(Map<String, Object> topologyConf, TopologyContext context) {
        this.topologyConf = topologyConf;
        topology = context.getStormId();
        port = context.getThisWorkerPort();
        unattached = new HashSet<>(context.getThisWorkerTasks());
        unattached.removeIf(task -> task < 0);
        gauges = StormGauges.of(context);
    }

    /** Returns the task's probe, or null if the task is Storm's system task or has one already. */
    public static TaskProbe attach(Map<String, Object> topologyConf, TopologyContext context) {
        return attach(topologyConf, context, worker -> worker.reporting.start());
    }

    static TaskProbe attach(Map<String, Object> topologyConf, TopologyContext context, Consumer<WorkerProbe> whenComplete) {
        if (context.getThisTaskId() < 0) {
            return null;
        }
        return BY_SLOT.computeIfAbsent(context.getStormId() + ":" + context.getThisWorkerPort(),
            slot -> new WorkerProbe(topologyConf, context)).add(context, whenComplete);
    }

    private synchronized TaskProbe add(TopologyContext context, Consumer<WorkerProbe> whenComplete) {
        if (!unattached.remove(context.getThisTaskId())) {
            return null;
        }
        ExecutorProbe executor = (ExecutorProbe) context.getExecutorData(KEY);
        if (executor == null) {
            int tasks = context.getTaskToComponent().keySet().stream().mapToInt(Integer::intValue).max().orElse(0);
            boolean spout = context.getRawTopology().get_spouts().containsKey(context.getThisComponentId());
            executor = new ExecutorProbe(this, context.getThisComponentId(), spout, tasks, sizer);
            context.setExecutorData(KEY, executor);
            executors.add(executor);
        }
        TaskProbe task = executor.addTask(context.getThisTaskId(), takesChoreStreams(context), keys.samplerOf(context));
        if (unattached.isEmpty()) {
            whenComplete.accept(this);
        }
        return task;
    }

    /** The user's topology has no ackers, which take none. */
    private static boolean takesChoreStreams(TopologyContext context) {
        return context.getRawTopology().get_bolts().containsKey(context.getThisComponentId())
            && context.getThisSources().keySet().stream().anyMatch(input -> Chores.include(input.get_streamId()));
    }

    String topology() {
        return topology;
    }

    Map<String, Object> conf() {
        return topologyConf;
    }

    HelperWatch helperWatch() {
        return helperWatch;
    }

    void prepareSizer() {
        sizer.prepare(topologyConf);
    }

    void readLag() {
        for (ExecutorProbe executor : executors) {
            gauges.ifPresent(g -> g.readSource(executor.component(), executor.firstTask(), executor.lastTask()));
        }
    }

    Report report(String host, NodeProbe node) {
        Report report = new Report().setTopology(topology).setHost(host).setPort(port).setIncarnation(incarnation)
            .setNode(node.read()).setExecutors(new ArrayList<>()).setStreams(new ArrayList<>()).setKeys(keys.read());
        ProcessProbe.addTo(report);
        report.setUptimeNanos(System.nanoTime() - startNanos);
        for (ExecutorProbe executor : executors) {
            report.addToExecutors(executor.read());
        }
        executors.stream().collect(Collectors.groupingBy(ExecutorProbe::component)).forEach((component, probes) -> probes.stream()
            .flatMap(probe -> probe.streams().stream()).collect(Collectors.groupingBy(StreamCounter::id))
            .values().forEach(counters -> report.addToStreams(StreamCounter.sum(component, counters))));
        gauges.ifPresent(g -> report.getExecutors().forEach(g::addTo));
        report.setStamp(Objects.toString(topologyConf.get("topology.stormvane.tune.stamp"), ""));
        Dials.inUse(topology).filter(Dials::hasWindows).ifPresent(dials -> {
            report.getExecutors().forEach(dials::addTo);
            reporting.setGates(dials);
        });
        return report;
    }

    static NodeProbe node(Map<String, Object> supervisorConf) {
        return new NodeProbe(Path.of("/"), !Boolean.TRUE.equals(supervisorConf.get("storm.resource.isolation.plugin.enable")));
    }

    /** Logs only the first, as the cause may come with every tuple. */
    void trouble(Throwable cause) {
        if (!troubled.getAndSet(true)) {
            LoggerFactory.getLogger(WorkerProbe.class).warn("Stormvane: some of this worker's figures may be missing", cause);
        }
    }

    void close() {
        BY_SLOT.values().remove(this);
        reporting.close();
    }
}
