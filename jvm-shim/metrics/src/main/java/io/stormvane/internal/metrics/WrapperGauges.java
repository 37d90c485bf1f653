package io.stormvane.internal.metrics;

import com.codahale.metrics.Gauge;
import io.stormvane.internal.metrics.wire.Wrappers;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the runtime library shows of its wrappers. The two jars may be of different releases, and share only these names. */
final class WrapperGauges {
    private static final String PREFIX = "stormvane-";

    private final List<Map<String, Gauge<?>>> byTask;

    private WrapperGauges(List<Map<String, Gauge<?>>> byTask) {
        this.byTask = byTask;
    }

    /** Takes the gauges of each of an executor's tasks. */
    static Optional<Wrappers> read(List<Map<String, Gauge<?>>> byTask) {
        if (byTask.stream().flatMap(gauges -> gauges.keySet().stream()).noneMatch(name -> name.startsWith(PREFIX))) {
            return Optional.empty();
        }
        WrapperGauges all = new WrapperGauges(byTask);
        return Optional.of(new Wrappers().setThrottledMillis(all.sum("throttled-ms")).setLoadedMillis(all.sum("loaded-ms"))
            .setReplayed(all.sum("replayed")).setDeadLetters(all.sum("dead-letters")).setUnsent(all.sum("unsent"))
            .setUnstored(all.sum("unstored")).setStoreWaitMillis(all.sum("store-wait-ms")).setStoreFailures(all.sum("store-failures"))
            .setLost(all.sum("lost")).setLossAlarms(all.sum("loss-alarms")));
    }

    private long sum(String name) {
        return byTask.stream().mapToLong(gauges -> StormGauges.number(gauges.get(PREFIX + name)).orElse(0.0).longValue()).sum();
    }
}
