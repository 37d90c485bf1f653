package io.stormvane.internal.metrics;

import io.stormvane.internal.metrics.wire.Executor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.storm.daemon.Acker;

/**
 * Counts for one executor. Its own thread writes plain counters, which costs it no fence,
 * and a report may therefore be a few tuples behind. Threads of the user's have counters apart.
 */
final class ExecutorProbe {
    final WorkerProbe worker;
    final Chores chores = new Chores(System::nanoTime);
    /** Null for a bolt. */
    final Completions completions;

    private final String component;
    private final Outputs own;
    private final Outputs others;
    private final List<TaskProbe> tasks = new ArrayList<>();
    private int firstTask = Integer.MAX_VALUE;
    private int lastTask;
    /** Null until the first callback on it: hooks are prepared on another thread. */
    private Thread thread;
    private volatile ThreadClock clock;

    ExecutorProbe(WorkerProbe worker, String component, boolean spout, int tasksInTopology, Sizer sizer) {
        this.worker = worker;
        this.component = component;
        completions = spout ? new Completions(System::nanoTime) : null;
        own = new Outputs(tasksInTopology, sizer);
        others = new Outputs(tasksInTopology, sizer);
    }

    TaskProbe addTask(int id, boolean takesChoreStreams, KeySampler keys) {
        firstTask = Math.min(firstTask, id);
        lastTask = Math.max(lastTask, id);
        TaskProbe task = new TaskProbe(this, id, takesChoreStreams, keys);
        tasks.add(task);
        return task;
    }

    /** Whether the calling thread is the executor's. */
    boolean isCurrent() {
        return Thread.currentThread() == thread || thread == null && adoptByName();
    }

    private boolean adoptByName() {
        boolean named = Thread.currentThread().getName().endsWith("-executor[" + firstTask + ", " + lastTask + "]");
        if (named) {
            adopt();
        }
        return named;
    }

    /** Takes the calling thread for the executor's, unless that is known. */
    void adopt() {
        if (thread == null) {
            thread = Thread.currentThread();
            startClock();
        }
    }

    private void startClock() {
        try {
            clock = ThreadClock.ofCurrentThread();
        } catch (Throwable e) {
            worker.trouble(e);
        }
    }

    boolean runsOn(Thread other) {
        return other == thread;
    }

    /** Only the executor's thread calls it. */
    void emitted(String stream, List<Object> values, Collection<Integer> receivers) {
        if (completions != null && Acker.ACKER_INIT_STREAM_ID.equals(stream)) {
            completions.start();
        }
        own.stream(stream).count(values, receivers);
    }

    /** Only the user's own threads meet here: a report takes no lock. */
    void emittedElsewhere(String stream, List<Object> values, Collection<Integer> receivers) {
        synchronized (others) {
            others.stream(stream).count(values, receivers);
        }
    }

    List<TaskProbe> tasks() {
        return tasks;
    }

    Outputs ownOutputs() {
        return own;
    }

    String component() {
        return component;
    }

    int firstTask() {
        return firstTask;
    }

    int lastTask() {
        return lastTask;
    }

    List<StreamCounter> streams() {
        List<StreamCounter> all = new ArrayList<>(own.all());
        all.addAll(others.all());
        return all;
    }

    Executor read() {
        Executor counts = new Executor().setFirstTask(firstTask).setLastTask(lastTask);
        tasks.forEach(task -> task.addTo(counts));
        counts.setEmitted(streams().stream().filter(stream -> !stream.id().startsWith("__") && !Chores.include(stream.id()))
            .mapToLong(StreamCounter::emitted).sum());
        if (completions == null) {
            counts.setChoreMillis(chores.millis());
        } else {
            counts.setLatencies(completions.read());
        }
        if (clock != null) {
            clock.addTo(counts);
        }
        return counts;
    }
}
