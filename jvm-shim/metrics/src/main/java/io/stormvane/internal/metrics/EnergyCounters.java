package io.stormvane.internal.metrics;

import java.io.File;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Sums the RAPL counters of the processor packages and their memory. Most kernels let only root read them. */
final class EnergyCounters {
    private final Path zones;
    private final Map<String, Long> lastByZone = new HashMap<>();
    private long microjoules;

    EnergyCounters(Path root) {
        zones = root.resolve("sys/class/powercap");
    }

    /** Counts from the first call. Each counter wraps within minutes under load, so this must be called more often than that. */
    Optional<Long> read() {
        boolean readable = false;
        for (String zone : Optional.ofNullable(new File(zones.toString()).list()).orElse(new String[0])) {
            // The other zones are parts of these, or the same counters by another route.
            String name = String.join("", KernelFile.rawLines(zones.resolve(zone).resolve("name")));
            if (!zone.startsWith("intel-rapl:") || !name.startsWith("package") && !name.equals("dram")) {
                continue;
            }
            Optional<Long> now = number(zone, "energy_uj");
            if (now.isEmpty()) {
                return Optional.empty();
            }
            long used = now.get() - lastByZone.getOrDefault(zone, now.get());
            microjoules += used >= 0 ? used : Math.max(0, used + number(zone, "max_energy_range_uj").orElse(0L));
            lastByZone.put(zone, now.get());
            readable = true;
        }
        return readable ? Optional.of(microjoules) : Optional.empty();
    }

    private Optional<Long> number(String zone, String file) {
        return KernelFile.read(zones.resolve(zone).resolve(file)).number(0, 0);
    }
}
