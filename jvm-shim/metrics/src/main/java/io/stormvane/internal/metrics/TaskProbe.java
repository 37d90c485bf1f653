package io.stormvane.internal.metrics;

import io.stormvane.internal.metrics.wire.Executor;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.apache.storm.tuple.Tuple;

/**
 * Takes one task's callbacks. Each latency is null or negative unless Storm sampled the tuple.
 * They come several times for each tuple, so the usual case of each reads only this object and its counters.
 */
public final class TaskProbe {
    private static final int EXECUTED = Padded.FIRST;
    private static final int ACKED = EXECUTED + 1;
    /** Each of these is a count of samples, with their sum beside it. */
    private static final int TIMED = ACKED + 1;
    private static final int PROCESSED = TIMED + 2;
    /** The tuples until the next one whose key is sampled. From zero it never gets there. */
    private static final int UNTIL_KEY = PROCESSED + 2;

    private final long[] counters = Padded.counters(7);
    private final ExecutorProbe executor;
    private final HelperSet helpers;
    private final LongAdder failed = new LongAdder();
    private final boolean takesChoreStreams;
    private final KeySampler keys;
    /** The executor's, once that is known. */
    private Thread thread;
    /** Whether a tuple from another task needs only to be counted. */
    private boolean plain;
    /** The executor's own outputs, or null while an emit needs more than to be counted there. */
    private Outputs outputs;

    TaskProbe(ExecutorProbe executor, int id, boolean takesChoreStreams, KeySampler keys) {
        this.executor = executor;
        this.takesChoreStreams = takesChoreStreams;
        this.keys = keys;
        counters[UNTIL_KEY] = keys.firstGap();
        helpers = new HelperSet(executor, id, () -> counters[EXECUTED] - counters[ACKED] - failed.sum());
    }

    /** Any thread may call it. */
    public void emitted(String stream, List<Object> values, Collection<Integer> receivers) {
        try {
            if (Thread.currentThread() == thread && outputs != null) {
                outputs.stream(stream).count(values, receivers);
            } else if (executor.isCurrent()) {
                executor.emitted(stream, values, receivers);
            } else {
                helpers.emitted();
                executor.emittedElsewhere(stream, values, receivers);
            }
        } catch (Throwable e) {
            executor.worker.trouble(e);
        }
    }

    /** Only a bolt's executor calls it. */
    public void executed(Tuple tuple, Long latencyMillis) {
        if (plain && tuple.getSourceTask() >= 0 || isUsers(tuple, latencyMillis)) {
            counters[EXECUTED]++;
            time(TIMED, orNegative(latencyMillis));
            if (--counters[UNTIL_KEY] == 0) {
                counters[UNTIL_KEY] = keys.sample(tuple);
            }
        }
    }

    private boolean isUsers(Tuple tuple, Long latencyMillis) {
        boolean chore = Chores.include(tuple);
        if (chore) {
            executor.chores.executed(tuple.getSourceStreamId(), orNegative(latencyMillis));
        } else {
            executor.chores.passed();
        }
        if (thread == null || chore) {
            executor.adopt();
            executor.tasks().forEach(TaskProbe::takeShortcuts);
        }
        return !chore;
    }

    private void takeShortcuts() {
        thread = Thread.currentThread();
        outputs = executor.ownOutputs();
        plain = !takesChoreStreams && !executor.chores.needEveryTuple();
    }

    /** Any of a bolt's threads may call it. */
    public void acked(Tuple tuple, Long latencyMillis) {
        if (tuple.getSourceTask() < 0 || takesChoreStreams && Chores.include(tuple)) {
            return;
        }
        if (Thread.currentThread() == thread || executor.isCurrent()) {
            counters[ACKED]++;
            time(PROCESSED, orNegative(latencyMillis));
        } else {
            helpers.acked(orNegative(latencyMillis));
        }
    }

    /** Any of a bolt's threads may call it. */
    public void failed(Tuple tuple) {
        if (!Chores.include(tuple)) {
            failed.increment();
        }
    }

    /** Only a spout's executor calls it. */
    public void completed(Long latencyMillis) {
        executor.adopt();
        counters[ACKED]++;
        time(TIMED, orNegative(latencyMillis));
        if (executor.completions != null) {
            executor.completions.end(true, orNegative(latencyMillis));
        }
    }

    /** Only a spout's executor calls it, for a tuple that failed or timed out. */
    public void lost() {
        failed.increment();
        if (executor.completions != null) {
            executor.completions.end(false, -1);
        }
    }

    /** Ends the whole worker's reports, as tasks end only together. */
    public void close() {
        executor.worker.close();
    }

    private static long orNegative(Long millis) {
        return millis == null ? -1 : millis;
    }

    private void time(int counter, long millis) {
        if (millis >= 0) {
            counters[counter]++;
            counters[counter + 1] += millis;
        }
    }

    void addTo(Executor sum) {
        sum.setExecuted(sum.getExecuted() + counters[EXECUTED]).setAcked(sum.getAcked() + counters[ACKED])
            .setFailed(sum.getFailed() + failed.sum())
            .setTimed(sum.getTimed() + counters[TIMED]).setTimedMillis(sum.getTimedMillis() + counters[TIMED + 1]);
        if (executor.completions == null) {
            sum.setProcessed(sum.getProcessed() + counters[PROCESSED])
                .setProcessedMillis(sum.getProcessedMillis() + counters[PROCESSED + 1]);
        }
        helpers.addTo(sum);
    }
}
