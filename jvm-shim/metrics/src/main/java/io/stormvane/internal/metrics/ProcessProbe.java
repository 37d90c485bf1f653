package io.stormvane.internal.metrics;

import com.sun.management.OperatingSystemMXBean;
import io.stormvane.internal.metrics.wire.Report;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Objects;
import java.util.Optional;

/** Reads what the JVM knows of itself. None of it needs a safepoint. */
final class ProcessProbe {
    private static final boolean G1_BY_DEFAULT = runsG1ByDefault();

    private ProcessProbe() {
    }

    static void addTo(Report report) {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        if (compiler != null && compiler.isCompilationTimeMonitoringSupported()) {
            report.setCompilingMillis(compiler.getTotalCompilationTime());
        }
        report.setLiveHeapBytes(ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getType() == MemoryType.HEAP)
            .map(ProcessProbe::atMostLive).filter(Objects::nonNull).mapToLong(MemoryUsage::getUsed).sum());
        Optional.of(ManagementFactory.getOperatingSystemMXBean()).filter(OperatingSystemMXBean.class::isInstance)
            .map(system -> ((OperatingSystemMXBean) system).getProcessCpuTime()).filter(nanos -> nanos >= 0).ifPresent(report::setCpuNanos);
        // The collectors that are named for their cycles run beside the process, and others count their pauses.
        report.setCollectingMillis(ManagementFactory.getGarbageCollectorMXBeans().stream()
            .filter(collector -> !collector.getName().endsWith("Cycles"))
            .mapToLong(collector -> Math.max(0, collector.getCollectionTime())).sum());
        if (Runtime.getRuntime().maxMemory() < Long.MAX_VALUE) {
            report.setMaxHeapBytes(Runtime.getRuntime().maxMemory());
        }
        report.setG1ByDefault(G1_BY_DEFAULT);
        addTransport(report);
    }

    /** A JVM that is told of two collectors does not start. */
    private static boolean runsG1ByDefault() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().anyMatch(collector -> collector.getName().startsWith("G1"))
            && ManagementFactory.getRuntimeMXBean().getInputArguments().stream().noneMatch(option -> option.contains("G1"));
    }

    /**
     * Only the old generation has a usage threshold. It counts as it is now, garbage included,
     * because its last collection may be long ago, or may never have come.
     */
    private static MemoryUsage atMostLive(MemoryPoolMXBean pool) {
        return pool.isUsageThresholdSupported() ? pool.getUsage() : pool.getCollectionUsage();
    }

    /** Storm's transport threads are known by their names. */
    private static void addTransport(Report report) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        for (ThreadInfo thread : threads.getThreadInfo(threads.getAllThreadIds())) {
            String name = thread == null ? "" : thread.getThreadName();
            if (name.startsWith("Netty-server-")) {
                report.setReceivingNanos(report.getReceivingNanos() + Math.max(0, threads.getThreadCpuTime(thread.getThreadId())));
            } else if (name.startsWith("client-worker") || name.endsWith("Worker-Transfer")) {
                report.setSendingNanos(report.getSendingNanos() + Math.max(0, threads.getThreadCpuTime(thread.getThreadId())));
            }
        }
    }
}
