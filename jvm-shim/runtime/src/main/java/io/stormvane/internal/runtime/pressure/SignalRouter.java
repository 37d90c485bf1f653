package io.stormvane.internal.runtime.pressure;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.storm.task.TopologyContext;

/** Carries the signals of a worker's executors, to each other and to the store. It never waits for ZooKeeper. */
final class SignalRouter {
    private static final long PERIOD_MILLIS = 50;
    /** A period as long as this was a pause of the whole process, and says nothing of rates. */
    private static final long PAUSE_MILLIS = 10 * PERIOD_MILLIS;
    /** A LocalCluster runs several workers in one process. */
    private static final Map<String, SignalRouter> BY_SLOT = new HashMap<>();

    private final List<PacedExecutor> executors = new ArrayList<>();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(work -> {
        Thread thread = new Thread(work, "stormvane-backpressure");
        thread.setDaemon(true);
        return thread;
    });
    /** Null while all neighbours are in this worker. */
    private SignalStore store;
    private long lastNanos = System.nanoTime();

    private SignalRouter() {
        timer.scheduleWithFixedDelay(this::pass, PERIOD_MILLIS, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
    }

    static SignalRouter join(PacedExecutor executor, Map<String, Object> conf, TopologyContext context) {
        synchronized (BY_SLOT) {
            SignalRouter router = BY_SLOT.computeIfAbsent(context.getStormId() + ":" + context.getThisWorkerPort(),
                slot -> new SignalRouter());
            router.add(executor, conf, context.getStormId());
            return router;
        }
    }

    private synchronized void add(PacedExecutor executor, Map<String, Object> conf, String topology) {
        executors.add(executor);
        if (store == null && (executor.neighbours.fedFromElsewhere || executor.neighbours.feedsElsewhere)) {
            store = new SignalStore(conf, topology);
            store.start();
        }
        if (executor.neighbours.feedsElsewhere) {
            store.listenTo(executor.neighbours.downstream);
        }
    }

    void leave(PacedExecutor executor) {
        synchronized (BY_SLOT) {
            synchronized (this) {
                if (!executors.remove(executor) || !executors.isEmpty()) {
                    return;
                }
            }
            BY_SLOT.values().remove(this);
        }
        timer.shutdownNow();
        if (store != null) {
            store.stop(Duration.ofMillis(200));
        }
    }

    /** Does nothing once the worker is shutting down. */
    void soon(Runnable work, long millis) {
        if (!timer.isShutdown()) {
            timer.schedule(work, millis, TimeUnit.MILLISECONDS);
        }
    }

    private synchronized void pass() {
        long millis = Math.max(1, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastNanos));
        lastNanos += TimeUnit.MILLISECONDS.toNanos(millis);
        if (millis > PAUSE_MILLIS) {
            executors.forEach(PacedExecutor::skipPeriod);
            return;
        }
        Map<Integer, Signal> signals = store == null ? new HashMap<>() : store.signals();
        for (PacedExecutor executor : executors) {
            Signal signal = executor.sense(millis);
            signals.put(executor.task, signal);
            if (executor.neighbours.fedFromElsewhere) {
                store.post(executor.task, signal);
            }
        }
        signals.values().removeIf(Signal.CLEAR::equals);
        for (PacedExecutor executor : executors) {
            Signal strongest = Signal.CLEAR;
            for (Map.Entry<Integer, Signal> one : signals.entrySet()) {
                strongest =
                    executor.neighbours.downstream.contains(one.getKey()) ? strongest.or(one.getValue()) : strongest;
            }
            executor.obey(strongest, millis);
        }
    }
}
