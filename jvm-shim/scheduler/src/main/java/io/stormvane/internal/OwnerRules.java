package io.stormvane.internal;

import io.stormvane.internal.wire.Rules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.apache.storm.Config;
import org.apache.storm.generated.ComponentCommon;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.scheduler.SupervisorDetails;
import org.apache.storm.scheduler.TopologyDetails;
import org.apache.storm.scheduler.resource.strategies.scheduling.ConstraintSolverConfig;
import org.apache.storm.utils.Utils;

/** What a topology's conf says of where it may run. It is kept from round to round, because Storm logs as it reads constraints. */
final class OwnerRules {
    static final String PREFIX = "topology.stormvane.";
    private static final String REQUIRED_TAGS = PREFIX + "tags.required";
    private static final String FORBIDDEN_TAGS = PREFIX + "tags.forbidden";
    /** Storm's Kafka spouts publish this key for the UI's lag table. */
    private static final String KAFKA_TOPICS = "config.topics";

    private final Map<String, Object> conf;
    private final StormTopology graph;
    private final double maxHeapMb;
    private final Map<String, String> tunables;
    private final Map<String, Map<String, Object>> componentConfs = new HashMap<>();
    private final Map<String, Rules> rules = new HashMap<>();
    private final List<String> problems = new ArrayList<>();

    OwnerRules(TopologyDetails details) {
        conf = details.getConf();
        graph = details.getTopology();
        tunables = Tunables.in(conf, graph);
        maxHeapMb = Objects.requireNonNullElse(details.getTopologyWorkerMaxHeapSize(), 0.0);
        if (graph != null && graph.is_set_spouts() && graph.is_set_bolts()) {
            graph.get_spouts().forEach((id, spout) -> readConf(id, spout.get_common()));
            graph.get_bolts().forEach((id, bolt) -> readConf(id, bolt.get_common()));
        }
        if (conf.get(Config.TOPOLOGY_RAS_CONSTRAINTS) != null || conf.get("topology.spread.components") != null) {
            readConstraints(details);
        }
    }

    /** Whether these are still the topology's rules. A rebalance can change its conf and its components'. */
    boolean holdFor(TopologyDetails details) {
        return Objects.equals(conf, details.getConf()) && (graph == details.getTopology() || Objects.equals(graph, details.getTopology()));
    }

    private void readConf(String id, ComponentCommon common) {
        String json = common.get_json_conf();
        try {
            if (json != null && (json.contains(PREFIX) || json.contains(KAFKA_TOPICS))) {
                componentConfs.put(id, Utils.parseJson(json));
            }
        } catch (RuntimeException e) {
            problems.add("Ignored the conf of " + id + ": it is not a JSON object.");
        }
    }

    private void readConstraints(TopologyDetails details) {
        try {
            ConstraintSolverConfig constraints = new ConstraintSolverConfig(details);
            constraints.getIncompatibleComponentSets().forEach((id, others) -> of(id).setIncompatible(List.copyOf(new TreeSet<>(others))));
            constraints.getMaxNodeCoLocationCnts().forEach((id, most) -> of(id).setMaxPerNode(most));
        } catch (RuntimeException e) {
            problems.add("Ignored " + Config.TOPOLOGY_RAS_CONSTRAINTS + ": it is neither a list of pairs nor a map by component.");
        }
    }

    /** A component's own tags replace the topology's. */
    Rules of(String component) {
        return rules.computeIfAbsent(component, id -> {
            Map<String, Object> own = componentConfs.getOrDefault(id, Map.of());
            return new Rules(SettingText.names(own.getOrDefault(REQUIRED_TAGS, conf.get(REQUIRED_TAGS))),
                SettingText.names(own.getOrDefault(FORBIDDEN_TAGS, conf.get(FORBIDDEN_TAGS))), List.of(), 0);
        });
    }

    /** Whether a supervisor with the tags may run the component. */
    boolean admits(String component, Set<String> tags) {
        Rules own = of(component);
        return tags.containsAll(own.getRequiredTags()) && own.getForbiddenTags().stream().noneMatch(tags::contains);
    }

    Map<String, String> settingsOf(String component) {
        return SettingText.select(componentConfs.getOrDefault(component, Map.of()), key -> key.startsWith(PREFIX));
    }

    boolean readsPartitions(String component) {
        return componentConfs.getOrDefault(component, Map.of()).containsKey(KAFKA_TOPICS);
    }

    /** The optimizer names a value that is not a positive whole number. */
    int maxWorkersPerHost() {
        String text = String.valueOf(conf.get(PREFIX + "max.workers.per.host")).strip();
        return text.matches("0*[1-9]\\d{0,5}(\\.0*)?") ? (int) Double.parseDouble(text) : Integer.MAX_VALUE;
    }

    /** Zero is no cap. */
    double maxHeapMb() {
        return maxHeapMb;
    }

    Map<String, String> tunables() {
        return tunables;
    }

    boolean isOn(String key) {
        return "true".equals(String.valueOf(conf.get(key)));
    }

    List<String> problems() {
        return problems;
    }

    /** The tags in supervisor.scheduler.meta. */
    static List<String> tagsOf(SupervisorDetails supervisor) {
        Object meta = supervisor.getSchedulerMeta();
        return meta instanceof Map ? SettingText.names(((Map<?, ?>) meta).get("tags")) : List.of();
    }
}
