package io.stormvane.internal.metrics;

import io.stormvane.internal.metrics.wire.Executor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/**
 * Counts for the tasks of one executor. The executor's own thread writes plain counters, which costs it no fence,
 * and a report may therefore be a few tuples behind. Threads of the user's have counters apart.
 */
public final class ExecutorProbe {
    private static final int EXECUTED = Padded.FIRST;
    private static final int ACKED = EXECUTED + 1;
    private static final int TIMED = ACKED + 1;
    private static final int TIMED_MILLIS = TIMED + 1;

    private final long[] counters = Padded.counters(4);
    private final WorkerProbe worker;
    private final String component;
    private final Outputs own;
    private final Outputs others;
    private final LongAdder ackedByOthers = new LongAdder();
    private final LongAdder failed = new LongAdder();
    private int firstTask = Integer.MAX_VALUE;
    private int lastTask;
    /** Null until the first callback on it: hooks are prepared on another thread. */
    private Thread thread;
    private volatile ThreadClock clock;

    ExecutorProbe(WorkerProbe worker, String component, int tasksInTopology, Sizer sizer) {
        this.worker = worker;
        this.component = component;
        own = new Outputs(tasksInTopology, sizer);
        others = new Outputs(tasksInTopology, sizer);
    }

    void addTask(int task) {
        firstTask = Math.min(firstTask, task);
        lastTask = Math.max(lastTask, task);
    }

    /** Any thread may call it. */
    public void emitted(String stream, List<Object> values, Collection<Integer> receivers) {
        try {
            if (Thread.currentThread() == thread) {
                own.stream(stream).count(values, receivers);
            } else {
                emittedElsewhere(stream, values, receivers);
            }
        } catch (Throwable e) {
            worker.trouble(e);
        }
    }

    private void emittedElsewhere(String stream, List<Object> values, Collection<Integer> receivers) {
        if (thread == null && Thread.currentThread().getName().endsWith("-executor[" + firstTask + ", " + lastTask + "]")) {
            adoptThread();
        }
        // Only the user's own threads meet here: a report takes no lock.
        synchronized (others) {
            others.stream(stream).count(values, receivers);
        }
    }

    /** Only the executor's thread calls it. The latency is null or negative unless Storm sampled the tuple. */
    public void executed(Long latencyMillis) {
        if (thread == null) {
            adoptThread();
        }
        counters[EXECUTED]++;
        time(latencyMillis);
    }

    /** Any thread may call it. */
    public void acked(Long latencyMillis) {
        if (Thread.currentThread() == thread) {
            counters[ACKED]++;
            time(latencyMillis);
        } else {
            ackedByOthers.increment();
        }
    }

    /** Any thread may call it. */
    public void failed() {
        failed.increment();
    }

    /** Ends the whole worker's reports, as executors end only together. */
    public void close() {
        worker.close();
    }

    private void time(Long latencyMillis) {
        if (latencyMillis != null && latencyMillis >= 0) {
            counters[TIMED]++;
            counters[TIMED_MILLIS] += latencyMillis;
        }
    }

    private void adoptThread() {
        thread = Thread.currentThread();
        try {
            clock = ThreadClock.ofCurrentThread();
        } catch (Throwable e) {
            worker.trouble(e);
        }
    }

    String component() {
        return component;
    }

    List<StreamCounter> streams() {
        List<StreamCounter> all = new ArrayList<>(own.all());
        all.addAll(others.all());
        return all;
    }

    Executor read() {
        Executor counts = new Executor().setFirstTask(firstTask).setLastTask(lastTask).setExecuted(counters[EXECUTED])
            .setAcked(counters[ACKED] + ackedByOthers.sum()).setFailed(failed.sum())
            .setTimed(counters[TIMED]).setTimedMillis(counters[TIMED_MILLIS]);
        counts.setEmitted(streams().stream().filter(stream -> !stream.id().startsWith("__")).mapToLong(StreamCounter::emitted).sum());
        if (clock != null) {
            clock.addTo(counts);
        }
        return counts;
    }
}
