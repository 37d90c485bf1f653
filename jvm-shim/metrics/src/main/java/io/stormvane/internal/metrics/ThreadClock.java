package io.stormvane.internal.metrics;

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

    Optional<Long> cpuNanos() {
        return Optional.of(ManagementFactory.getThreadMXBean().getThreadCpuTime(id)).filter(nanos -> nanos >= 0);
    }

    Optional<Long> runDelayNanos() {
        return Optional.ofNullable(schedulerStats).flatMap(file -> KernelFile.read(file).number(0, 1));
    }
}
