package io.stormvane.internal.pressure;

import com.codahale.metrics.Counter;
import com.codahale.metrics.Gauge;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.storm.Config;
import org.apache.storm.metrics2.StormMetricRegistry;
import org.apache.storm.shade.org.jctools.queues.MpscArrayQueue;
import org.apache.storm.shade.org.jctools.queues.MpscUnboundedArrayQueue;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.utils.JCQueue;
import org.apache.storm.utils.ObjectReader;
import org.apache.storm.utils.Utils;
import org.slf4j.LoggerFactory;

/** Fits stepwise backpressure to a task's executor. Where that fails, it says so in the log, and Storm's own remains. */
public final class Pressure {
    /** The metrics plugin reads it as a wrapper's. */
    static final String LOADED_GAUGE = "stormvane-loaded-ms";

    private static final String KEY = Pressure.class.getName();

    private Pressure() {
    }

    /** The tasks of an executor share one. */
    public static Optional<Throttle> throttle(TopologyContext spout) {
        try {
            if (spout.getExecutorData(KEY) == null) {
                Counter held = Internals.registry(spout).getTaskCounters(spout.getThisTaskId()).get("__skipped-backpressure-ms");
                spout.setExecutorData(KEY, new Throttle(held::getCount, System::nanoTime));
            }
            return Optional.of((Throttle) spout.getExecutorData(KEY));
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            warn(spout, e);
            return Optional.empty();
        }
    }

    /** Leaves a bolt in a loop as it is: short queues there could all be full at once, and for good. */
    public static void shortenQueue(TopologyContext bolt, Duration longestWait) {
        try {
            if (!feedsItself(bolt)) {
                shorten(bolt, Internals.registry(bolt), longestWait);
            }
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            warn(bolt, e);
        }
    }

    @SuppressWarnings("unchecked")
    private static void shorten(TopologyContext bolt, StormMetricRegistry registry, Duration longestWait)
        throws ReflectiveOperationException {
        Signals signals = new Signals(bolt, registry);
        JCQueue queue = signals.queue;
        MpscArrayQueue<Object> storms = Internals.read(queue, "recvQueue", MpscArrayQueue.class);
        if (storms.getClass() != MpscArrayQueue.class) {
            // Another of the executor's tasks has done it, or the other jar.
            return;
        }
        long checkMillis = ObjectReader.getInt(bolt.getConf().get(Config.TOPOLOGY_BACKPRESSURE_CHECK_MILLIS));
        Overflow overflow = signals.watch(Internals.read(queue, "overflowQ", MpscUnboundedArrayQueue.class), 1_000_000 * checkMillis);
        ShortQueue ours = new ShortQueue(storms, overflow, longestWait.toNanos(), System::nanoTime);
        // Storm would log each "stop" and "go" to other workers, up to hundreds a second.
        Configurator.setLevel("org.apache.storm.messaging.netty.Server", Level.WARN);
        bolt.registerGauge(LOADED_GAUGE, ours::fullMillis);
        for (int task : bolt.getComponentTasks(bolt.getThisComponentId())) {
            for (Gauge<?> gauge : Internals.gauges(registry, task).values()) {
                Internals.replace(gauge, storms, ours);
            }
        }
        Internals.replace(queue, storms, ours);
    }

    private static boolean feedsItself(TopologyContext context) {
        Set<String> reached = new HashSet<>();
        for (Deque<String> next = new ArrayDeque<>(Set.of(context.getThisComponentId())); !next.isEmpty();) {
            context.getTargets(next.pop()).values().stream().flatMap(byComponent -> byComponent.keySet().stream())
                .filter(target -> !Utils.isSystemId(target) && reached.add(target)).forEach(next::add);
        }
        return reached.contains(context.getThisComponentId());
    }

    private static void warn(TopologyContext context, Throwable cause) {
        LoggerFactory.getLogger(Pressure.class)
            .warn("Stormvane: {} has only Storm's own backpressure, as its queue was not found", context.getThisComponentId(), cause);
    }
}
