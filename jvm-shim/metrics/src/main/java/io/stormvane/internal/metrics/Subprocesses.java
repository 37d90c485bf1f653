package io.stormvane.internal.metrics;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Adds up the CPU time of the processes that one thread has started, as a shell bolt or spout does, and of theirs. */
final class Subprocesses {
    private Map<ProcessHandle, Long> lastNanos = Map.of();
    private long nanos;

    /** Takes the thread's folder in /proc. It is empty until a process has been seen, and keeps the time of those that have ended. */
    synchronized Optional<Long> cpuNanos(Path thread) {
        Map<ProcessHandle, Long> now = new HashMap<>();
        KernelFile.read(thread.resolve("children")).lines().stream().flatMap(List::stream).map(Long::parseLong)
            .flatMap(id -> ProcessHandle.of(id).stream()).flatMap(child -> Stream.concat(Stream.of(child), child.descendants()))
            .forEach(process -> process.info().totalCpuDuration().map(Duration::toNanos).ifPresent(used -> now.put(process, used)));
        now.forEach((process, used) -> nanos += Math.max(0, used - lastNanos.getOrDefault(process, 0L)));
        lastNanos = now;
        return now.isEmpty() && nanos == 0 ? Optional.empty() : Optional.of(nanos);
    }
}
