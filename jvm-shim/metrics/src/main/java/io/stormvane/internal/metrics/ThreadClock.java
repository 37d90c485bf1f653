package io.stormvane.internal.metrics;

import io.stormvane.internal.metrics.wire.Executor;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Reads, from any thread, how one thread has spent its time. */
final class ThreadClock {
    private static final Path PROC = Path.of("/proc");

    private final long id;
    /** Null except on Linux. */
    private final Path schedulerStats;

    private ThreadClock(long id, Path schedulerStats) {
        this.id = id;
        this.schedulerStats = schedulerStats;
    }

    @SuppressWarnings("deprecation") // Its replacement needs Java 19.
    static ThreadClock ofCurrentThread() {
        long id = Thread.currentThread().getId();
        try {
            return new ThreadClock(id, PROC.resolve(Files.readSymbolicLink(PROC.resolve("thread-self"))).resolve("schedstat"));
        } catch (IOException | UnsupportedOperationException e) {
            return new ThreadClock(id, null);
        }
    }

    void addTo(Executor counts) {
        Optional.of(ManagementFactory.getThreadMXBean().getThreadCpuTime(id)).filter(nanos -> nanos >= 0).ifPresent(counts::setCpuNanos);
        if (schedulerStats != null) {
            KernelFile stats = KernelFile.read(schedulerStats);
            stats.number(0, 1).ifPresent(counts::setRunDelayNanos);
            stats.number(0, 2).ifPresent(counts::setWakeUps);
        }
    }
}
