package io.stormvane.internal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.storm.Config;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.utils.ObjectReader;
import org.apache.storm.validation.ConfigValidation;

/** The settings that tuning reads, and the only ones that it may write. */
final class Tunables {
    /** The marks that tuning leaves in a conf: which change it was, the owner's values, and those that the owner set. */
    static final String STAMP = "topology.stormvane.tune.stamp";
    static final String OWNERS = "topology.stormvane.tune.owners";
    static final String EXPLICIT = "topology.stormvane.tune.explicit";

    static final List<String> WAITS = List.of(
        Config.TOPOLOGY_SPOUT_WAIT_STRATEGY, Config.TOPOLOGY_BOLT_WAIT_STRATEGY, Config.TOPOLOGY_BACKPRESSURE_WAIT_STRATEGY);
    static final List<String> KEYS = Stream.concat(WAITS.stream(), Stream.of(
        Config.TOPOLOGY_BOLT_WAIT_PROGRESSIVE_LEVEL2_COUNT, Config.TOPOLOGY_BOLT_WAIT_PROGRESSIVE_LEVEL3_SLEEP_MILLIS,
        Config.TOPOLOGY_BACKPRESSURE_WAIT_PROGRESSIVE_LEVEL2_COUNT, Config.TOPOLOGY_SPOUT_WAIT_PROGRESSIVE_LEVEL3_SLEEP_MILLIS,
        "topology.stormvane.wait.spin.micros", "topology.stormvane.wait.sleep.micros",
        "topology.stormvane.backpressure.wait.millis", Config.TOPOLOGY_BACKPRESSURE_CHECK_MILLIS,
        Config.TOPOLOGY_PRODUCER_BATCH_SIZE, Config.TOPOLOGY_TRANSFER_BATCH_SIZE, Config.TOPOLOGY_BATCH_FLUSH_INTERVAL_MILLIS,
        Config.TOPOLOGY_EXECUTOR_RECEIVE_BUFFER_SIZE, Config.TOPOLOGY_TRANSFER_BUFFER_SIZE, Config.TOPOLOGY_STATS_SAMPLE_RATE,
        Config.TOPOLOGY_MAX_SPOUT_PENDING, Config.TOPOLOGY_WORKER_GC_CHILDOPTS)).collect(Collectors.toUnmodifiableList());

    private static final Pattern OUR_OPTIONS = Pattern.compile(" *(-XX:\\+UseParallelGC)? ?(-Xmx[1-9]\\d{1,6}m)?");

    private Tunables() {
    }

    /** Each as JSON, and the marks as they are. A JVM's options may hold passwords, so they are left out unless there are none but ours. */
    static Map<String, String> in(Map<String, Object> conf) {
        Map<String, String> values = new HashMap<>();
        KEYS.forEach(key -> values.put(key, SettingText.json(conf.get(key))));
        if (!hasOnlyOurOptions(conf) || !Objects.toString(conf.get(Config.WORKER_GC_CHILDOPTS), "").isBlank()) {
            values.remove(Config.TOPOLOGY_WORKER_GC_CHILDOPTS);
        }
        Stream.of(STAMP, OWNERS, EXPLICIT).filter(key -> conf.get(key) != null).forEach(key -> values.put(key, conf.get(key).toString()));
        return values;
    }

    /** A spout's own pending limit wins over the topology's, which then says nothing, and is left out. */
    static Map<String, String> in(Map<String, Object> conf, StormTopology graph) {
        Map<String, String> values = in(conf);
        if (graph != null && graph.is_set_spouts() && graph.get_spouts().values().stream()
            .anyMatch(spout -> String.valueOf(spout.get_common().get_json_conf()).contains(Config.TOPOLOGY_MAX_SPOUT_PENDING))) {
            values.remove(Config.TOPOLOGY_MAX_SPOUT_PENDING);
        }
        return values;
    }

    private static boolean hasOnlyOurOptions(Map<String, Object> conf) {
        return OUR_OPTIONS.matcher(Objects.toString(conf.get(Config.TOPOLOGY_WORKER_GC_CHILDOPTS), "")).matches();
    }

    /** Throws if the changes would keep Nimbus from reading the conf, or crash the workers. The conf has them already. */
    static void check(Map<String, Object> changes, Map<String, Object> conf) {
        if (!KEYS.containsAll(changes.keySet()) || changes.containsValue(null) || !hasOnlyOurOptions(changes)) {
            throw new IllegalArgumentException("it has a setting that is not for tuning");
        }
        ConfigValidation.validateTopoConf(changes);
        checkBatch(conf, Config.TOPOLOGY_PRODUCER_BATCH_SIZE, Config.TOPOLOGY_EXECUTOR_RECEIVE_BUFFER_SIZE);
        checkBatch(conf, Config.TOPOLOGY_TRANSFER_BATCH_SIZE, Config.TOPOLOGY_TRANSFER_BUFFER_SIZE);
    }

    private static void checkBatch(Map<String, Object> conf, String batch, String buffer) {
        if (ObjectReader.getInt(conf.get(batch)) > ObjectReader.getInt(conf.get(buffer)) / 2) {
            throw new IllegalArgumentException(batch + " is above half of " + buffer);
        }
    }
}
