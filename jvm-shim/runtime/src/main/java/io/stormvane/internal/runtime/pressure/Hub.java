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

/** Carries the signals of one worker's executors, to each other and through the board. It never waits for ZooKeeper. */
final class Hub {
    private static final long PERIOD_MILLIS = 50;
    /** A period as long as this was a pause of the whole process, and says nothing of rates. */
    private static final long PAUSE_MILLIS = 10 * PERIOD_MILLIS;
    /** A LocalCluster runs several workers in one process. */
    private static final Map<String, Hub> BY_SLOT = new HashMap<>();

    private final List<Station> stations = new ArrayList<>();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(work -> {
        Thread thread = new Thread(work, "stormvane-backpressure");
        thread.setDaemon(true);
        return thread;
    });
    /** Null while all neighbours are in this worker. */
    private Board board;
    private long lastNanos = System.nanoTime();

    private Hub() {
        timer.scheduleWithFixedDelay(this::pass, PERIOD_MILLIS, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
    }

    static Hub join(Station station, Map<String, Object> conf, TopologyContext context) {
        synchronized (BY_SLOT) {
            Hub hub = BY_SLOT.computeIfAbsent(context.getStormId() + ":" + context.getThisWorkerPort(), slot -> new Hub());
            hub.add(station, conf, context.getStormId());
            return hub;
        }
    }

    private synchronized void add(Station station, Map<String, Object> conf, String topology) {
        stations.add(station);
        if (board == null && (station.neighbours.fedFromElsewhere || station.neighbours.feedsElsewhere)) {
            board = new Board(conf, topology);
            board.start();
        }
        if (station.neighbours.feedsElsewhere) {
            board.listenTo(station.neighbours.downstream);
        }
    }

    void leave(Station station) {
        synchronized (BY_SLOT) {
            synchronized (this) {
                if (!stations.remove(station) || !stations.isEmpty()) {
                    return;
                }
            }
            BY_SLOT.values().remove(this);
        }
        timer.shutdownNow();
        if (board != null) {
            board.stop(Duration.ofMillis(200));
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
            stations.forEach(Station::skipPeriod);
            return;
        }
        Map<Integer, Signal> signals = board == null ? new HashMap<>() : board.signals();
        for (Station station : stations) {
            Signal signal = station.sense(millis);
            signals.put(station.task, signal);
            if (station.neighbours.fedFromElsewhere) {
                board.post(station.task, signal);
            }
        }
        signals.values().removeIf(Signal.CLEAR::equals);
        for (Station station : stations) {
            Signal strongest = Signal.CLEAR;
            for (Map.Entry<Integer, Signal> one : signals.entrySet()) {
                strongest = station.neighbours.downstream.contains(one.getKey()) ? strongest.or(one.getValue()) : strongest;
            }
            station.obey(strongest, millis);
        }
    }
}
