package io.stormvane.internal;

import io.stormvane.internal.wire.Presets;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.storm.Config;
import org.apache.storm.generated.Bolt;
import org.apache.storm.generated.ComponentCommon;
import org.apache.storm.generated.Grouping;
import org.apache.storm.generated.SpoutSpec;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.utils.ObjectReader;

/** Gives one submission's bolts more tasks than executors, where the autoscaler acts, so that they can grow by a rebalance. */
final class SpareTasks {
    /** It has a word for each bolt, which the optimizer puts into a sentence. */
    static final String MARK = OwnerRules.PREFIX + "spare.tasks";
    private static final String ADDED = "added";
    /** With five tasks to an executor, any backlog sends a shuffle out of its worker. */
    private static final int MOST_EACH = 4;
    /** Storm takes each task but an executor's first to be full, and widens a shuffle once less than this is free. */
    private static final double FREE_SHARE = 0.2;
    /** Storm's default makes a worker wait up to a second to connect to one that has just come up. */
    private static final int STORMS_RECONNECT_MILLIS = 1000;
    private static final int RECONNECT_MILLIS = 250;

    private final Map<String, Object> submitted;
    private final Map<String, Object> total;
    private final StormTopology graph;

    SpareTasks(Map<String, Object> nimbusConf, Map<String, Object> submitted, StormTopology graph) {
        this.submitted = submitted;
        this.graph = graph;
        total = new HashMap<>(nimbusConf);
        total.putAll(submitted);
    }

    /** Changes the submitted conf and the graph or, if it throws, neither. */
    void add(Presets presets, boolean byResources) {
        if (!Presetter.acts(total, "autoscale", presets.isScalesUnasked(), presets.isScalesIfAsked())) {
            return;
        }
        Map<String, String> words = new TreeMap<>();
        Map<String, String> confs = new HashMap<>();
        Optional<String> ofAll = obstacleToAll();
        graph.get_bolts().forEach((id, bolt) -> {
            Map<String, Object> own = ComponentDials.confOf(bolt.get_common());
            int executors = executorsOf(bolt.get_common());
            int tasks = executors * tasksEach(bolt.get_common(), byResources);
            String word = ofAll.or(() -> obstacleTo(id, bolt, own)).orElse(tasks > executors ? ADDED : "shuffle");
            words.put(id, word);
            if (word.equals(ADDED)) {
                // A copy keeps those that it has.
                own.put(Config.TOPOLOGY_TASKS, Math.max(tasks, ObjectReader.getInt(own.get(Config.TOPOLOGY_TASKS), 0)));
                confs.put(id, SettingText.json(own));
            } else if (isOurs(id)) {
                words.put(id, ADDED);
            }
        });
        confs.forEach((id, conf) -> graph.get_bolts().get(id).get_common().set_json_conf(conf));
        submitted.put(MARK, words);
        if (ObjectReader.getInt(total.get(Config.STORM_MESSAGING_NETTY_MAX_SLEEP_MS)) == STORMS_RECONNECT_MILLIS
            && ObjectReader.getInt(total.get(Config.STORM_MESSAGING_NETTY_MIN_SLEEP_MS)) < RECONNECT_MILLIS) {
            submitted.putIfAbsent(Config.STORM_MESSAGING_NETTY_MAX_SLEEP_MS, RECONNECT_MILLIS);
        }
    }

    /** State is kept by task id, and more tasks in one bolt shift the ids of others. */
    private Optional<String> obstacleToAll() {
        if (graph.get_bolts().values().stream().anyMatch(bolt -> holds(bolt, "org.apache.storm.trident."))) {
            return Optional.of("trident");
        }
        boolean stateful = graph.get_spouts().containsKey("$checkpointspout")
            || graph.get_bolts().values().stream().anyMatch(bolt -> holds(bolt, "org.apache.storm.topology.StatefulBoltExecutor"));
        return stateful ? Optional.of("state") : Optional.empty();
    }

    private Optional<String> obstacleTo(String id, Bolt bolt, Map<String, Object> own) {
        ComponentCommon common = bolt.get_common();
        Map<String, Object> conf = new HashMap<>(total);
        conf.putAll(own);
        String word = null;
        if (conf.get(Config.TOPOLOGY_TASKS) != null && !isOurs(id) || conf.get(Config.TOPOLOGY_MAX_TASK_PARALLELISM) != null) {
            word = "set";
        } else if (SettingText.names(total.get(OwnerRules.PREFIX + "scale.fixed")).contains(id)) {
            word = "fixed";
        } else if (executorsOf(common) == 1) {
            word = "alone";
        } else if (conf.get(Config.TOPOLOGY_TICK_TUPLE_FREQ_SECS) != null
            || holds(bolt, "org.apache.storm.topology.WindowedBoltExecutor")) {
            word = "timed";
        } else if (bolt.get_bolt_object().is_set_shell() || holds(bolt, "org.apache.storm.task.ShellBolt")
            || holds(bolt, "io.stormvane.internal.runtime.persist.")) {
            word = "threads";
        } else if (!groupingsOf(common).allMatch(SpareTasks::spreadsOverAnyTasks)) {
            word = "grouping";
        }
        return Optional.ofNullable(word);
    }

    /** Whether this is a copy of ours, whose original got the bolt's tasks from us. */
    private boolean isOurs(String id) {
        Object earlier = submitted.get(MARK);
        return submitted.containsKey(OwnerRules.PREFIX + "replaces")
            && earlier instanceof Map && ADDED.equals(((Map<?, ?>) earlier).get(id));
    }

    private static boolean spreadsOverAnyTasks(Grouping grouping) {
        return grouping.is_set_fields() && !grouping.get_fields().isEmpty() || grouping.is_set_shuffle()
            || grouping.is_set_local_or_shuffle() || grouping.is_set_none();
    }

    /** With spare tasks, a shuffle that has left its worker never comes back. So its queues must not fill that far. */
    private int tasksEach(ComponentCommon common, boolean byResources) {
        boolean oneWorker = !byResources && ObjectReader.getInt(total.get(Config.TOPOLOGY_WORKERS), 1) == 1;
        if (oneWorker || Boolean.TRUE.equals(total.get(Config.TOPOLOGY_DISABLE_LOADAWARE_MESSAGING))
            || groupingsOf(common).noneMatch(Grouping::is_set_shuffle)) {
            return MOST_EACH;
        }
        double inFlight = graph.get_spouts().values().stream().mapToDouble(this::inFlightOf).sum();
        double fill = inFlight / executorsOf(common) / ObjectReader.getInt(total.get(Config.TOPOLOGY_EXECUTOR_RECEIVE_BUFFER_SIZE));
        int each = MOST_EACH;
        while (each > 1 && fill >= 1 - FREE_SHARE * each) {
            each /= 2;
        }
        return each;
    }

    private double inFlightOf(SpoutSpec spout) {
        Map<String, Object> conf = new HashMap<>(total);
        conf.putAll(ComponentDials.confOf(spout.get_common()));
        int limit = ObjectReader.getInt(conf.get(Config.TOPOLOGY_MAX_SPOUT_PENDING), 0);
        boolean acked = ObjectReader.getInt(total.get(Config.TOPOLOGY_ACKER_EXECUTORS), 1) > 0;
        int tasks = ObjectReader.getInt(conf.get(Config.TOPOLOGY_TASKS), executorsOf(spout.get_common()));
        return acked && limit > 0 ? (double) limit * tasks : Double.POSITIVE_INFINITY;
    }

    private static Stream<Grouping> groupingsOf(ComponentCommon common) {
        return common.get_inputs().values().stream();
    }

    private static int executorsOf(ComponentCommon common) {
        return Math.max(1, common.get_parallelism_hint());
    }

    /** Java's serialization spells out the name of each class that a bolt is, extends or wraps. Nothing is deserialized. */
    private static boolean holds(Bolt bolt, String className) {
        return bolt.get_bolt_object().is_set_serialized_java()
            && new String(bolt.get_bolt_object().get_serialized_java(), StandardCharsets.ISO_8859_1).contains(className);
    }
}
