package io.stormvane.internal.runtime.replay;

import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** What the author chose. */
public final class ReplaySettings implements Serializable {
    private static final long serialVersionUID = 1L;

    final String name;
    final int attempts;
    final long longestDelayMillis;

    private final HashMap<String, String> kafka;
    private final long firstDelayMillis;

    public ReplaySettings(String name, Map<String, String> kafka, int attempts, Duration firstDelay, Duration longestDelay) {
        this.name = name;
        this.kafka = new HashMap<>(kafka);
        this.attempts = attempts;
        firstDelayMillis = firstDelay.toMillis();
        longestDelayMillis = longestDelay.toMillis();
    }

    long delayMillisAfter(int failures) {
        return (long) Math.min(longestDelayMillis, firstDelayMillis * Math.pow(2, failures - 1.0));
    }

    Map<String, Object> forReader(String group) {
        Map<String, String> preferred = new HashMap<>(Map.of("max.poll.records", "200", "fetch.max.bytes", "1048576"));
        // A dead worker's partitions wait for its session to end. Under the newer protocol, only the broker may set that.
        if (!"consumer".equalsIgnoreCase(kafka.get("group.protocol"))) {
            preferred.put("session.timeout.ms", "10000");
        }
        return forClient(preferred, Map.of("group.id", group, "enable.auto.commit", "false", "auto.offset.reset", "earliest"));
    }

    /** Puts the author's settings over those that are only preferred, and under those that replay cannot do without. */
    Map<String, Object> forClient(Map<String, String> preferred, Map<String, String> needed) {
        Map<String, Object> conf = new HashMap<>(preferred);
        conf.putAll(kafka);
        conf.putAll(needed);
        return conf;
    }
}
