package io.stormvane.internal.metrics;

import com.codahale.metrics.Counter;
import com.codahale.metrics.Gauge;
import io.stormvane.internal.metrics.wire.Executor;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.storm.metrics2.StormMetricRegistry;
import org.apache.storm.task.TopologyContext;

/** What Storm itself measures of an executor: its queue, and how a spout is held back or falls behind. */
final class StormGauges {
    private static final long LAG_KEEPS_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final StormMetricRegistry registry;
    /** By first task: the lag, and when it was read. */
    private final Map<Integer, Map.Entry<Long, Long>> lags = new ConcurrentHashMap<>();

    private StormGauges(StormMetricRegistry registry) {
        this.registry = registry;
    }

    /**
     * Storm hands its registry only to reporters. Naming one would be a second setting, which hides the admin's own
     * reporters, so the registry is taken from the context. Should a later Storm move it, these figures are unknown.
     */
    static Optional<StormGauges> of(TopologyContext context) {
        try {
            Field field = TopologyContext.class.getDeclaredField("metricRegistry");
            field.setAccessible(true);
            return Optional.ofNullable((StormMetricRegistry) field.get(context)).map(StormGauges::new);
        } catch (ReflectiveOperationException | RuntimeException e) {
            return Optional.empty();
        }
    }

    void addTo(Executor executor) {
        int task = executor.getFirstTask();
        number(gauges(task).get("receive-queue-pct_full")).ifPresent(fill -> executor.setQueueFill(Math.min(1, fill)));
        Map<String, Counter> counters = registry.getTaskCounters(task);
        Optional.ofNullable(counters.get("__skipped-max-spout-ms")).map(Counter::getCount).ifPresent(executor::setPendingMillis);
        Optional.ofNullable(counters.get("__skipped-backpressure-ms")).map(Counter::getCount).ifPresent(executor::setBackpressureMillis);
        Optional.ofNullable(lags.get(task)).filter(lag -> System.nanoTime() - lag.getValue() < LAG_KEEPS_NANOS)
            .ifPresent(lag -> executor.setLag(lag.getKey()));
    }

    /** Kafka's gauges ask the brokers, so this may take long. */
    void readLag(int firstTask, int lastTask) {
        Double sum = null;
        for (int task = firstTask; task <= lastTask; task++) {
            for (Map.Entry<String, Gauge<?>> gauge : gauges(task).entrySet()) {
                if (gauge.getKey().endsWith("/spoutLag") && !usesTheSpoutsConsumer(gauge.getValue())) {
                    Optional<Double> lag = number(gauge.getValue());
                    sum = lag.isEmpty() ? sum : Double.valueOf(lag.get() + (sum == null ? 0 : sum));
                }
            }
        }
        if (sum != null) {
            lags.put(firstTask, Map.entry(sum.longValue(), System.nanoTime()));
        }
    }

    /** Storm 2.6's Kafka spouts measure lag with their own consumer, which throws in the spout if two threads use it. */
    private static boolean usesTheSpoutsConsumer(Gauge<?> gauge) {
        Class<?> owner = gauge.getClass().getEnclosingClass();
        return owner != null && Arrays.stream(owner.getDeclaredFields()).anyMatch(field -> field.getName().equals("consumerSupplier"));
    }

    private Map<String, Gauge<?>> gauges(int task) {
        Map<String, Gauge<?>> gauges = new HashMap<>();
        registry.getTaskGauges(task).forEach(gauges::put);
        return gauges;
    }

    private static Optional<Double> number(Gauge<?> gauge) {
        try {
            Object value = gauge == null ? null : gauge.getValue();
            return value instanceof Number ? Optional.of(((Number) value).doubleValue()).filter(n -> n >= 0) : Optional.empty();
        } catch (RuntimeException e) {
            // As that of a partition does, which the spout has given up.
            return Optional.empty();
        }
    }
}
