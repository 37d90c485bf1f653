package io.stormvane.internal.pressure;

import com.codahale.metrics.Gauge;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.storm.daemon.worker.BackPressureTracker;
import org.apache.storm.daemon.worker.BackPressureTracker.BackpressureState;
import org.apache.storm.metrics2.StormMetricRegistry;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.utils.JCQueue;

/** What Storm has told other workers of an executor's queue. It keeps that for each task. */
final class Signals {
    private static final long WATCH_MILLIS = 10;
    /** From so far back, the next tuple that overflows is reason enough for Storm to say "stop" again. */
    private static final int LONG_AGO = -1_000_000;
    /** Weak, as a LocalCluster outlives its workers. */
    private static final List<WeakReference<Overflow>> WATCHED = new CopyOnWriteArrayList<>();

    final JCQueue queue;

    private final List<BackpressureState> states = new ArrayList<>();
    private final AtomicBoolean stopped;
    private final BackPressureTracker setter;

    static {
        new Timer("stormvane-backpressure", true).schedule(new TimerTask() {
            @Override
            public void run() {
                WATCHED.removeIf(overflow -> overflow.get() == null);
                WATCHED.forEach(overflow -> Optional.ofNullable(overflow.get()).ifPresent(Overflow::watch));
            }
        }, WATCH_MILLIS, WATCH_MILLIS);
    }

    Signals(TopologyContext bolt, StormMetricRegistry registry) throws ReflectiveOperationException {
        BackpressureState own = stateOf(registry, bolt.getThisTaskId());
        queue = Internals.read(own, "queue", JCQueue.class);
        stopped = Internals.read(own, "backpressure", AtomicBoolean.class);
        for (int task : bolt.getComponentTasks(bolt.getThisComponentId())) {
            BackpressureState state = bolt.getThisWorkerTasks().contains(task) ? stateOf(registry, task) : null;
            if (state != null && Internals.read(state, "queue", JCQueue.class) == queue) {
                states.add(state);
            }
        }
        setter = new BackPressureTracker("", Map.of(), registry, Map.of());
    }

    private static BackpressureState stateOf(StormMetricRegistry registry, int task) throws ReflectiveOperationException {
        Gauge<?> gauge = Internals.gauges(registry, task).get("__backpressure-last-overflow-count");
        return Internals.read(gauge, "this$0", BackpressureState.class);
    }

    /** Has them repeated for as long as the queue lives. */
    Overflow watch(Queue<Object> tuples, long checkNanos) {
        // Storm's timer says "go" to every task's senders when it finds one stopped without need.
        Overflow overflow = new Overflow(tuples, () -> states.forEach(state -> setter.setLastOverflowCount(state, LONG_AGO)),
            () -> stopped.set(true), checkNanos);
        WATCHED.add(new WeakReference<>(overflow));
        return overflow;
    }
}
