package io.stormvane.internal.metrics;

import io.stormvane.internal.metrics.wire.Executor;
import io.stormvane.internal.metrics.wire.Orders;
import io.stormvane.internal.metrics.wire.Window;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.apache.storm.Config;
import org.apache.storm.task.TopologyContext;

/** The values that a topology's wait strategies and gates in this process go by. They hold until the next orders. */
public final class Dials {
    private static final String KEY = Dials.class.getName();
    /** A LocalCluster runs several topologies in one process. */
    private static final Map<String, Dials> BY_TOPOLOGY = new ConcurrentHashMap<>();
    private static final long TICK_MILLIS = 100;
    /** A probe costs throughput or latency, so it ends if nobody reads its result. Reports are at most 5 minutes apart. */
    private static final long LONGEST_PROBE_MILLIS = 330_000;

    private final Pace ownersPace;
    /** By the first task that was opened in each executor, which is its first. */
    private final Map<Integer, PendingWindow> windows = new ConcurrentHashMap<>();
    private volatile Pace pace;
    private volatile Window order;
    private volatile long orderedMillis;

    private Dials(Map<String, Object> conf) {
        ownersPace = Pace.in(conf);
        pace = ownersPace;
    }

    /** Those of the topology whose conf it is. */
    public static Dials of(Map<String, Object> conf) {
        return BY_TOPOLOGY.computeIfAbsent(String.valueOf(conf.get(Config.STORM_ID)), id -> new Dials(conf));
    }

    /** Empty if the topology has neither the wait strategy nor a gate here. */
    static Optional<Dials> inUse(String topology) {
        return Optional.ofNullable(BY_TOPOLOGY.get(topology));
    }

    /** Null is Storm's own way of waiting. */
    public Pace pace() {
        return pace;
    }

    /** An executor's tasks share one, as they share Storm's count of pending tuples. */
    public PendingWindow windowOf(TopologyContext context, LongSupplier pending) {
        PendingWindow window = (PendingWindow) context.getExecutorData(KEY);
        if (window == null) {
            window = new PendingWindow(pending, System::nanoTime);
            context.setExecutorData(KEY, window);
            windows.put(context.getThisTaskId(), window);
        }
        return window;
    }

    void take(Orders orders) {
        if (!orders.isKnown()) {
            return;
        }
        pace = orders.isSetWaits() ? new Pace(orders.getWaits().getSpinMicros(), orders.getWaits().getSleepMicros()) : ownersPace;
        orderedMillis = System.currentTimeMillis();
        order = orders.getWindow();
    }

    boolean hasWindows() {
        return !windows.isEmpty();
    }

    /** Sets the gates for this moment, and returns the milliseconds until it should be called again. */
    long tick() {
        Window present = order;
        long now = System.currentTimeMillis();
        boolean probes = present != null && present.getProbe() > 0 && now - orderedMillis < LONGEST_PROBE_MILLIS;
        long halfMillis = probes ? Math.max(1, present.getSliceMillis() / 2) : TICK_MILLIS;
        windows.values().forEach(window -> window.tick(present, probes ? now / halfMillis : PendingWindow.NO_PROBE));
        return Math.min(TICK_MILLIS, halfMillis - now % halfMillis);
    }

    void addTo(Executor executor) {
        Optional.ofNullable(windows.get(executor.getFirstTask())).ifPresent(window -> window.addTo(executor));
    }
}
