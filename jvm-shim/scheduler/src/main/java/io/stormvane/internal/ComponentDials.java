package io.stormvane.internal;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.storm.Config;
import org.apache.storm.generated.ComponentCommon;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.scheduler.resource.normalization.NormalizedResourceRequest;
import org.apache.storm.utils.ObjectReader;
import org.apache.storm.utils.Utils;

/** Reads and sets, in a submitted graph, what tuning names executors/ID, cpu/ID and heap/ID. */
final class ComponentDials {
    private static final Map<String, String> RESOURCES = Map.of(
        "cpu", Config.TOPOLOGY_COMPONENT_CPU_PCORE_PERCENT, "heap", Config.TOPOLOGY_COMPONENT_RESOURCES_ONHEAP_MEMORY_MB);

    private final Map<String, ComponentCommon> components = new HashMap<>();
    private final Map<String, Object> conf;

    ComponentDials(StormTopology graph, Map<String, Object> conf) {
        this.conf = conf;
        graph.get_spouts().forEach((id, spout) -> components.put(id, spout.get_common()));
        graph.get_bolts().forEach((id, bolt) -> components.put(id, bolt.get_common()));
    }

    /** A copy of the component's own. */
    static Map<String, Object> confOf(ComponentCommon common) {
        return new HashMap<>(Utils.parseJson(Objects.requireNonNullElse(common.get_json_conf(), "{}")));
    }

    static boolean isOne(String key) {
        return key.contains("/");
    }

    private static String kindOf(String key) {
        return key.substring(0, key.indexOf('/'));
    }

    private static String idOf(String key) {
        return key.substring(key.indexOf('/') + 1);
    }

    /** False for the ackers, which a submitted graph lacks. */
    boolean has(String key) {
        return components.containsKey(idOf(key));
    }

    double get(String key) {
        ComponentCommon common = components.get(idOf(key));
        if (!RESOURCES.containsKey(kindOf(key))) {
            return Math.max(1, common.get_parallelism_hint());
        }
        NormalizedResourceRequest request = new NormalizedResourceRequest(common, conf, idOf(key));
        return kindOf(key).equals("cpu") ? request.getTotalCpu() : request.getOnHeapMemoryMb();
    }

    /** Whether the owner chose the value. Every owner chooses executors. */
    boolean isExplicit(String key, Map<String, Object> nimbusConf) {
        String setting = RESOURCES.get(kindOf(key));
        return setting == null || get(key) != ObjectReader.getDouble(nimbusConf.get(setting));
    }

    /** Fewer executors keep their tasks, which state and groupings go by. */
    void set(String key, double value) {
        ComponentCommon common = components.get(idOf(key));
        Map<String, Object> own = confOf(common);
        String setting = RESOURCES.get(kindOf(key));
        double most = setting == null ? get(key) : ObjectReader.getDouble(conf.get(Config.TOPOLOGY_WORKER_MAX_HEAP_SIZE_MB));
        if (!(value >= 1) || value > most && !kindOf(key).equals("cpu")) {
            throw new IllegalArgumentException(key + " cannot be " + value);
        }
        if (setting == null) {
            own.putIfAbsent(Config.TOPOLOGY_TASKS, Objects.requireNonNullElse(conf.get(Config.TOPOLOGY_TASKS), (int) get(key)));
            common.set_parallelism_hint((int) value);
        } else {
            own.put(setting, value);
        }
        common.set_json_conf(SettingText.json(own));
    }
}
