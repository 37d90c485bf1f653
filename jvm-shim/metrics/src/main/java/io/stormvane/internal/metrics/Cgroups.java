package io.stormvane.internal.metrics;

import io.stormvane.internal.metrics.wire.Node;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The limits that a container or a service manager puts on this process, in either version of cgroups. */
final class Cgroups {
    private final Path mount;
    private final boolean unified;
    private final List<String> memberships;

    Cgroups(Path root) {
        mount = root.resolve("sys/fs/cgroup");
        unified = Files.exists(mount.resolve("cgroup.controllers"));
        memberships = KernelFile.rawLines(root.resolve("proc/self/cgroup"));
    }

    /** Where a limit is below what the node has, the limit and the use of it take the place of the machine's figures. */
    void limit(Node node) {
        for (Path group : groups("cpu")) {
            cores(group).filter(cores -> cores > 0 && (!node.isSetCores() || cores < node.getCores())).ifPresent(cores -> {
                node.setCores(cores).unsetBusyNanos();
                busyNanos(group).ifPresent(node::setBusyNanos);
            });
        }
        for (Path group : groups("memory")) {
            read(group, unified ? "memory.max" : "memory.limit_in_bytes").number(0, 0).filter(bytes -> bytes < node.getMemoryBytes())
                .ifPresent(bytes -> {
                    node.setMemoryBytes(bytes).unsetMemoryUsedBytes();
                    usedBytes(group).ifPresent(node::setMemoryUsedBytes);
                });
        }
    }

    /** The process's group and those above it. A container may see only the topmost, which is then its own. */
    private List<Path> groups(String controller) {
        Path top = unified ? mount : mount.resolve(controller);
        List<Path> groups = new ArrayList<>();
        for (String membership : memberships) {
            String[] fields = membership.split(":", 3);
            if (fields.length == 3 && (unified ? fields[1].isEmpty() : List.of(fields[1].split(",")).contains(controller))) {
                for (Path group = Path.of(top + fields[2]).normalize(); group.startsWith(top); group = group.getParent()) {
                    groups.add(group);
                }
            }
        }
        return groups;
    }

    private Optional<Double> cores(Path group) {
        KernelFile quota = read(group, unified ? "cpu.max" : "cpu.cfs_quota_us");
        Optional<Long> period = unified ? quota.number(0, 1) : read(group, "cpu.cfs_period_us").number(0, 0);
        return quota.number(0, 0).flatMap(micros -> period.filter(p -> p > 0).map(p -> (double) micros / p));
    }

    private Optional<Long> busyNanos(Path group) {
        if (unified) {
            return read(group, "cpu.stat").value("usage_usec").map(usec -> 1000 * usec);
        }
        // Accounting is a controller of its own, which need not be mounted together with the limits.
        Path twin = mount.resolve("cpuacct").resolve(mount.resolve("cpu").relativize(group));
        return groups("cpuacct").contains(twin) ? read(twin, "cpuacct.usage").number(0, 0) : Optional.empty();
    }

    /** Leaves out cached files, which the kernel gives back when it must. */
    private Optional<Long> usedBytes(Path group) {
        long cached = read(group, "memory.stat").value(unified ? "inactive_file" : "total_inactive_file").orElse(0L);
        return read(group, unified ? "memory.current" : "memory.usage_in_bytes").number(0, 0).map(bytes -> Math.max(0, bytes - cached));
    }

    private static KernelFile read(Path group, String file) {
        return KernelFile.read(group.resolve(file));
    }
}
