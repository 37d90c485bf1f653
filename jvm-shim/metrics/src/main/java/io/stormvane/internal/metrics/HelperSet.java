package io.stormvane.internal.metrics;

import io.stormvane.internal.metrics.wire.Executor;
import io.stormvane.internal.metrics.wire.Helpers;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;

/** The threads, other than the executor's, that ack or emit for one task, and how busy they are. */
final class HelperSet {
    /** A pool of more is judged by these. */
    private static final int MOST_THREADS = 1024;

    private final ExecutorProbe executor;
    private final int task;
    /** The tuples that the task has taken, less those that it has failed, or acked on the executor's thread. */
    private final LongSupplier open;
    private final Map<Thread, Helper> helpers = new ConcurrentHashMap<>();
    private final LongAdder acked = new LongAdder();
    private final LongAdder processed = new LongAdder();
    private final LongAdder processedMillis = new LongAdder();
    private volatile boolean subprocess;
    private volatile long busyNanos;
    private volatile long fullNanos;
    private volatile long cpuNanos;

    HelperSet(ExecutorProbe executor, int task, LongSupplier open) {
        this.executor = executor;
        this.task = task;
        this.open = open;
    }

    void emitted() {
        current();
    }

    void acked(long latencyMillis) {
        acked.increment();
        if (latencyMillis >= 0) {
            processed.increment();
            processedMillis.add(latencyMillis);
        }
        try {
            Helper helper = current();
            if (helper != null) {
                helper.acked(System.nanoTime());
            }
        } catch (Throwable e) {
            executor.worker.trouble(e);
        }
    }

    private Helper current() {
        Helper helper = helpers.get(Thread.currentThread());
        if (helper == null && helpers.size() < MOST_THREADS) {
            helper = executor.worker.helperWatch().join(this);
            helpers.put(Thread.currentThread(), helper);
        }
        return helper;
    }

    /** Takes what the threads do now to have held for so long. Only the watch's thread calls it. */
    void sample(long nanos) {
        helpers.keySet().removeIf(thread -> !thread.isAlive() || executor.runsOn(thread));
        // Only where these threads do the acking does an open tuple mean work for them.
        long acks = acked.sum();
        long held = acks > 0 ? Math.max(0, open.getAsLong() - acks) : Long.MAX_VALUE;
        int threads = 0;
        int atWork = 0;
        for (Helper helper : helpers.values()) {
            threads++;
            atWork += helper.atWork() ? 1 : 0;
            subprocess |= helper.readsSubprocess();
        }
        if (threads > 0) {
            busyNanos += nanos * Math.min(atWork, held) / threads;
            fullNanos += atWork == threads && held > threads ? nanos : 0;
        }
    }

    /** Only the watch's thread calls it. */
    void charge(long nanos) {
        cpuNanos += nanos;
    }

    void addTo(Executor sum) {
        if (acked.sum() > 0) {
            sum.setAcked(sum.getAcked() + acked.sum()).setProcessed(sum.getProcessed() + processed.sum())
                .setProcessedMillis(sum.getProcessedMillis() + processedMillis.sum());
        }
        if (!helpers.isEmpty() || cpuNanos > 0) {
            sum.addToHelpers(new Helpers().setTask(task).setThreads(helpers.size()).setSubprocess(subprocess)
                .setBusyNanos(busyNanos).setFullNanos(fullNanos).setCpuNanos(cpuNanos));
        }
    }
}
