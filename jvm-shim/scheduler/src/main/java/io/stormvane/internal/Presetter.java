package io.stormvane.internal;

import io.stormvane.internal.wire.Preset;
import io.stormvane.internal.wire.Presets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.storm.Config;
import org.apache.storm.generated.ComponentObject;
import org.apache.storm.generated.JavaObject;
import org.apache.storm.generated.JavaObjectArg;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.policy.WaitStrategyProgressive;
import org.apache.storm.utils.Utils;

/**
 * Sets one submission up for tuning, where that acts. It gets the wait strategy and the gates, which change nothing until
 * they have orders, and whatever tuning found when its owner last ran it.
 */
final class Presetter {
    private static final String HOOK = "io.stormvane.MetricsHook";
    private static final String WAIT = "io.stormvane.AdaptiveWait";
    private static final String GATE = "io.stormvane.SpoutGate";

    /** Nimbus makes the scheduler and the validator apart, and this is all that they share. */
    private static volatile Presets latest = new Presets();

    private final Presets presets = latest;
    private final Map<String, Object> nimbusConf;
    private final Map<String, Object> submitted;
    private final Map<String, Object> total;
    private final Map<String, Object> changes = new HashMap<>();
    private final Map<String, String> owners = new TreeMap<>();

    Presetter(Map<String, Object> nimbusConf, Map<String, Object> submitted) {
        this.nimbusConf = nimbusConf;
        this.submitted = submitted;
        total = new HashMap<>(nimbusConf);
        total.putAll(submitted);
    }

    static void follow(Presets presets) {
        latest = Objects.requireNonNullElseGet(presets, Presets::new);
    }

    static Presets latest() {
        return latest;
    }

    /** Changes the submitted conf and the graph or, if it throws, neither. */
    void setUp(String name, String owner, StormTopology topology) {
        if (!acts()) {
            return;
        }
        StormTopology graph = topology.deepCopy();
        if (presets.isEquipped()) {
            equip(graph);
        }
        Set<String> ids = new TreeSet<>(graph.get_spouts().keySet());
        ids.addAll(graph.get_bolts().keySet());
        presets.getKnown().stream()
            .filter(p -> p.getName().equals(name) && p.getOwner().equals(owner) && ids.equals(Set.copyOf(p.getComponents())))
            .forEach(preset -> apply(preset, new ComponentDials(graph, total)));
        changes.keySet().forEach(key -> owners.put(key, SettingText.json(total.get(key))));
        total.putAll(changes);
        Tunables.check(changes, total);

        submitted.put(Tunables.EXPLICIT, Tunables.KEYS.stream().filter(this::isExplicit).collect(Collectors.joining(",")));
        submitted.put(Tunables.OWNERS, SettingText.json(owners));
        submitted.put(Tunables.STAMP, "submitted");
        submitted.putAll(changes);
        topology.set_spouts(graph.get_spouts());
        topology.set_bolts(graph.get_bolts());
    }

    /** A copy of ours has been set up already. Without the hook, nothing is measured and no order arrives. */
    private boolean acts() {
        return acts(total, "tune", presets.isActsUnasked(), presets.isActsIfAsked()) && !submitted.containsKey(Tunables.STAMP)
            && SettingText.names(total.get(Config.TOPOLOGY_AUTO_TASK_HOOKS)).contains(HOOK);
    }

    /** Whether the policy may change a topology that has this conf. */
    static boolean acts(Map<String, Object> conf, String policy, boolean unasked, boolean ifAsked) {
        Object mode = conf.get(OwnerRules.PREFIX + policy);
        return (mode == null ? unasked : "act".equals(mode) && ifAsked) && !isOn(conf, "pinned") && !isOn(conf, "trial");
    }

    /** A copy, and an owner who starts from Utils.readStormConfig, submit every key. Then only what differs was chosen. */
    private boolean isExplicit(String key) {
        boolean whole = submitted.containsKey(Config.STORM_ZOOKEEPER_PORT);
        return submitted.containsKey(key) && !(whole && SettingText.json(total.get(key)).equals(SettingText.json(nimbusConf.get(key))));
    }

    private static boolean isOn(Map<String, Object> conf, String key) {
        return "true".equals(String.valueOf(conf.get(OwnerRules.PREFIX + key)));
    }

    private void equip(StormTopology graph) {
        Tunables.WAITS.stream().filter(key -> !isExplicit(key) && WaitStrategyProgressive.class.getName().equals(total.get(key)))
            .forEach(key -> changes.put(key, WAIT));
        if ("0".equals(String.valueOf(total.get(Config.TOPOLOGY_ACKER_EXECUTORS)))) {
            return;
        }
        // What Trident's and the checkpoints' spouts have pending is batches. Nimbus opens no user's bytes.
        graph.get_spouts().forEach((id, spout) -> {
            if (!id.startsWith("$") && spout.get_spout_object().is_set_serialized_java()) {
                JavaObjectArg bytes = JavaObjectArg.binary_arg(spout.get_spout_object().get_serialized_java());
                spout.set_spout_object(ComponentObject.java_object(new JavaObject(GATE, new ArrayList<>(List.of(bytes)))));
            }
        });
    }

    /** Its values were tried together, so they apply together or not at all. */
    private void apply(Preset preset, ComponentDials dials) {
        Map<String, String> values = new HashMap<>(preset.getValues());
        values.keySet().removeIf(key -> ComponentDials.isOne(key) && !dials.has(key));
        Map<String, String> present = Tunables.in(total);
        boolean same = preset.getOwners().entrySet().stream().allMatch(was -> ComponentDials.isOne(was.getKey())
            ? !dials.has(was.getKey()) || dials.get(was.getKey()) == Double.parseDouble(was.getValue())
            : was.getValue().equals(present.get(was.getKey())));
        boolean overrides = values.keySet().stream()
            .anyMatch(key -> ComponentDials.isOne(key) ? dials.isExplicit(key, nimbusConf) : isExplicit(key));
        boolean lacksClass = !presets.isEquipped() && values.containsValue(SettingText.json(WAIT));
        if (!same || overrides && !isOn(total, "tune.override") || lacksClass) {
            return;
        }
        values.forEach((key, json) -> {
            if (ComponentDials.isOne(key)) {
                owners.put(key, preset.getOwners().get(key));
                dials.set(key, Double.parseDouble(json));
            } else {
                changes.put(key, Utils.parseJson("{\"value\":" + json + "}").get("value"));
            }
        });
    }
}
