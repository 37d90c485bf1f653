package io.stormvane.internal.metrics;

import com.codahale.metrics.Gauge;
import io.stormvane.internal.metrics.wire.Executor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Follows what waits at one executor's source, by the gauges of Storm's Kafka spout or the one that any spout may register.
 * One thread reads, and any may report.
 */
final class SourceProbe {
    private static final String LAG = "/spoutLag";
    /** As it stands after the task's id. */
    private static final String OWN_LAG = ":spout-lag";
    private static final long KEEPS_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final boolean gaugesExpected;
    private volatile Reading last;

    /** If gauges are expected, an executor that has none reads no partition. Otherwise nothing is known of it. */
    SourceProbe(boolean gaugesExpected) {
        this.gaugesExpected = gaugesExpected;
    }

    /** Whether the topology's Kafka spout is of a version whose gauges can be read. */
    static boolean kafkaHasGauges() {
        try {
            return hasField(Class.forName("org.apache.storm.kafka.spout.metrics2.KafkaOffsetPartitionMetrics"), "adminSupplier");
        } catch (ClassNotFoundException | LinkageError e) {
            return false;
        }
    }

    /** Storm 2.6's Kafka spouts measure lag with their own consumer, which throws in the spout if two threads use it. */
    private static boolean usesTheSpoutsConsumer(Gauge<?> gauge) {
        Class<?> owner = gauge.getClass().getEnclosingClass();
        return owner != null && hasField(owner, "consumerSupplier");
    }

    private static boolean hasField(Class<?> owner, String name) {
        return Arrays.stream(owner.getDeclaredFields()).anyMatch(field -> field.getName().equals(name));
    }

    void read(Map<String, Gauge<?>> gauges, LongSupplier nanos) {
        Reading reading = new Reading();
        boolean gauged = false;
        for (Map.Entry<String, Gauge<?>> gauge : gauges.entrySet()) {
            if (gauge.getKey().endsWith(OWN_LAG)) {
                if (!reading.addOwn(gauge.getValue())) {
                    return;
                }
            } else if (gauge.getKey().endsWith(LAG)) {
                gauged = true;
                String partition = gauge.getKey().substring(0, gauge.getKey().length() - LAG.length());
                if (!usesTheSpoutsConsumer(gauge.getValue()) && !reading.add(partition, gauges, nanos)) {
                    return;
                }
            }
        }
        if (reading.own || reading.partitions > 0 || gaugesExpected && !gauged) {
            reading.nanos = nanos.getAsLong();
            reading.inputRate = last == null ? null : reading.growthSince(last);
            last = reading;
        } else {
            last = null;
        }
    }

    void addTo(Executor executor, long nanos) {
        Reading reading = last;
        if (reading == null || nanos - reading.nanos >= KEEPS_NANOS) {
            return;
        }
        if (reading.own) {
            executor.setLag(reading.lag);
            return;
        }
        executor.setPartitions(reading.partitions);
        // A spout that was never activated has no partitions either, and may be far behind.
        if (reading.partitions > 0) {
            executor.setLag(reading.lag);
        }
        if (reading.inputRate != null) {
            executor.setInputRate(reading.inputRate);
        }
    }

    /** A partition's end offset, and when the broker gave it. */
    private static final class End {
        private final long offset;
        private final long nanos;

        End(long offset, long nanos) {
            this.offset = offset;
            this.nanos = nanos;
        }
    }

    private static final class Reading {
        private final Map<String, End> ends = new HashMap<>();
        private int partitions;
        private long lag;
        private long nanos;
        private Double inputRate;
        /** Whether the spout tells its lag itself, which says nothing of partitions. */
        private boolean own;

        /** Returns false if the gauge has no count. */
        boolean addOwn(Gauge<?> gauge) {
            Optional<Long> waiting = offset(gauge);
            own = true;
            lag += waiting.orElse(0L);
            return waiting.isPresent();
        }

        /** Returns false if the broker did not answer, which spoils the sums. */
        boolean add(String partition, Map<String, Gauge<?>> gauges, LongSupplier clock) {
            Gauge<?> endGauge = gauges.get(partition + "/latestTimeOffset");
            if (endGauge == null) {
                // A spout of the user's may have this gauge alone.
                offset(gauges.get(partition + LAG)).ifPresent(this::count);
                return true;
            }
            Optional<Long> emitted = offset(gauges.get(partition + "/latestEmittedOffset"));
            Optional<Long> committed = offset(gauges.get(partition + "/latestCompletedOffset"));
            if (emitted.isEmpty() || committed.isEmpty()) {
                // The spout has given the partition up, or tracks no offsets because it is not at-least-once.
                return true;
            }
            // The emitted offset is the last record's, and 0 before the first. The others are those of the next record.
            long next = Math.max(committed.get(), emitted.get() == 0 ? 0 : emitted.get() + 1);
            // Storm turns a failed request into 0.
            Optional<Long> end = offset(endGauge).filter(offset -> offset >= next);
            end.ifPresent(offset -> {
                ends.put(partition, new End(offset, clock.getAsLong()));
                count(offset - next);
            });
            return end.isPresent();
        }

        private void count(long behind) {
            partitions++;
            lag += behind;
        }

        private static Optional<Long> offset(Gauge<?> gauge) {
            return StormGauges.number(gauge).map(Double::longValue);
        }

        /** Records a second, or null if the two readings cannot be compared. */
        Double growthSince(Reading earlier) {
            if (ends.isEmpty() || ends.size() < partitions || !ends.keySet().equals(earlier.ends.keySet())) {
                return null;
            }
            double rate = 0;
            for (Map.Entry<String, End> entry : ends.entrySet()) {
                End from = earlier.ends.get(entry.getKey());
                End to = entry.getValue();
                if (to.offset < from.offset || to.nanos - from.nanos <= 0) {
                    return null;
                }
                rate += (to.offset - from.offset) * 1e9 / (to.nanos - from.nanos);
            }
            return rate;
        }
    }
}
