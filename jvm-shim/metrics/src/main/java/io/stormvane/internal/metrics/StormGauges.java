package io.stormvane.internal.metrics;

import com.codahale.metrics.Counter;
import com.codahale.metrics.Gauge;
import io.stormvane.internal.metrics.wire.Executor;
import io.stormvane.internal.pressure.Internals;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.storm.Config;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.metrics2.StormMetricRegistry;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.utils.ObjectReader;

/** What Storm itself measures of an executor: its queue, and how a spout is held back or falls behind. */
final class StormGauges {
    private final StormMetricRegistry registry;
    private final StormTopology topology;
    /** As Storm rounds it. Under stepwise backpressure, Storm's own share is of a size that keeps changing. */
    private final int queueSize;
    /** By first task. */
    private final Map<Integer, SourceProbe> sources = new ConcurrentHashMap<>();

    private StormGauges(StormMetricRegistry registry, StormTopology topology, int queueSize) {
        this.registry = registry;
        this.topology = topology;
        this.queueSize = queueSize;
    }

    /** Should a later Storm move its registry, these figures are unknown. */
    static Optional<StormGauges> of(TopologyContext context) {
        try {
            int size = ObjectReader.getInt(context.getConf().get(Config.TOPOLOGY_EXECUTOR_RECEIVE_BUFFER_SIZE));
            return Optional.ofNullable(Internals.registry(context))
                .map(registry -> new StormGauges(registry, context.getRawTopology(), Integer.highestOneBit(2 * size - 1)));
        } catch (ReflectiveOperationException | RuntimeException e) {
            return Optional.empty();
        }
    }

    void addTo(Executor executor) {
        int task = executor.getFirstTask();
        number(gauges(task).get("receive-queue-population")).ifPresent(queued -> executor.setQueueFill(Math.min(1, queued / queueSize)));
        Map<String, Counter> counters = registry.getTaskCounters(task);
        Optional.ofNullable(counters.get("__skipped-max-spout-ms")).map(Counter::getCount).ifPresent(executor::setPendingMillis);
        Optional.ofNullable(counters.get("__skipped-backpressure-ms")).map(Counter::getCount).ifPresent(executor::setBackpressureMillis);
        Optional.ofNullable(counters.get("__skipped-inactive-ms")).map(Counter::getCount).ifPresent(executor::setInactiveMillis);
        Optional.ofNullable(sources.get(task)).ifPresent(source -> source.addTo(executor, System.nanoTime()));
        WrapperGauges.read(IntStream.rangeClosed(task, executor.getLastTask()).mapToObj(this::gauges).collect(Collectors.toList()))
            .ifPresent(executor::setWrappers);
    }

    /** Kafka's gauges ask the brokers, so this may take long. */
    void readSource(String component, int firstTask, int lastTask) {
        Map<String, Gauge<?>> gauges = new HashMap<>();
        for (int task = firstTask; task <= lastTask; task++) {
            String prefix = task + ":";
            gauges(task).forEach((name, gauge) -> gauges.put(prefix + name, gauge));
        }
        sources.computeIfAbsent(firstTask, task -> new SourceProbe(isKafkaSpout(component) && SourceProbe.kafkaHasGauges()))
            .read(gauges, System::nanoTime);
    }

    /** Storm's Kafka spout names its topics in its component's conf, for the UI. */
    private boolean isKafkaSpout(String component) {
        return Optional.ofNullable(topology.get_spouts().get(component)).map(spout -> spout.get_common().get_json_conf())
            .filter(conf -> conf.contains("\"config.topics\"")).isPresent();
    }

    private Map<String, Gauge<?>> gauges(int task) {
        return Internals.gauges(registry, task);
    }

    static Optional<Double> number(Gauge<?> gauge) {
        try {
            Object value = gauge == null ? null : gauge.getValue();
            return value instanceof Number ? Optional.of(((Number) value).doubleValue()).filter(n -> n >= 0) : Optional.empty();
        } catch (RuntimeException e) {
            // As that of a partition does, which the spout has given up.
            return Optional.empty();
        }
    }
}
