package io.stormvane.internal.metrics;

import com.sun.management.ThreadMXBean;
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
    /** The thread's own in /proc. It is null except on Linux. */
    private final Path folder;
    private final Subprocesses subprocesses = new Subprocesses();

    private ThreadClock(long id, Path folder) {
        this.id = id;
        this.folder = folder;
    }

    static ThreadClock ofCurrentThread() {
        long id = idOf(Thread.currentThread());
        try {
            return new ThreadClock(id, PROC.resolve(Files.readSymbolicLink(PROC.resolve("thread-self"))));
        } catch (IOException | UnsupportedOperationException e) {
            return new ThreadClock(id, null);
        }
    }

    @SuppressWarnings("deprecation") // Its replacement needs Java 19.
    static long idOf(Thread thread) {
        return thread.getId();
    }

    void addTo(Executor counts) {
        Optional.of(ManagementFactory.getThreadMXBean().getThreadCpuTime(id)).filter(nanos -> nanos >= 0).ifPresent(counts::setCpuNanos);
        Optional.of(ManagementFactory.getThreadMXBean()).filter(ThreadMXBean.class::isInstance).map(ThreadMXBean.class::cast)
            .filter(ThreadMXBean::isThreadAllocatedMemorySupported).map(threads -> threads.getThreadAllocatedBytes(id))
            .filter(bytes -> bytes >= 0).ifPresent(counts::setAllocatedBytes);
        if (folder != null) {
            KernelFile stats = KernelFile.read(folder.resolve("schedstat"));
            stats.number(0, 1).ifPresent(counts::setRunDelayNanos);
            stats.number(0, 2).ifPresent(counts::setWakeUps);
            subprocesses.cpuNanos(folder).ifPresent(counts::setSubprocessNanos);
        }
    }
}
