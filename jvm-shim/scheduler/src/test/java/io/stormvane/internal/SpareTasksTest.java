package io.stormvane.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import io.stormvane.internal.wire.Presets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.state.KeyValueState;
import org.apache.storm.task.ShellBolt;
import org.apache.storm.testing.TestWordCounter;
import org.apache.storm.testing.TestWordSpout;
import org.apache.storm.topology.BoltDeclarer;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseStatefulBolt;
import org.apache.storm.topology.base.BaseWindowedBolt;
import org.apache.storm.trident.TridentTopology;
import org.apache.storm.trident.operation.builtin.Debug;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.Utils;
import org.apache.storm.windowing.TupleWindow;
import org.junit.jupiter.api.Test;

class SpareTasksTest {
    private static final String TASKS = "topology.tasks";
    private static final String PENDING = "topology.max.spout.pending";
    private static final Fields WORD = new Fields("word");

    private final Presets presets = new Presets(false, false, false, List.of()).setScalesUnasked(true).setScalesIfAsked(true);
    private Map<String, Object> conf;

    private static StormTopology graph(Consumer<TopologyBuilder> bolts) {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("spout", new TestWordSpout(), 2);
        bolts.accept(builder);
        return builder.createTopology();
    }

    private static StormTopology counting(int executors, Consumer<BoltDeclarer> declare) {
        return graph(builder -> declare.accept(builder.setBolt("bolt", new TestWordCounter(), executors)));
    }

    private static StormTopology keyed() {
        return counting(3, bolt -> bolt.fieldsGrouping("spout", WORD));
    }

    /** The word for the bolt, and its tasks. */
    private String submit(StormTopology graph, Map<String, Object> own) {
        conf = new HashMap<>(own);
        new SpareTasks(Utils.readDefaultConfig(), conf, graph).add(presets, false);
        assertNull(ComponentDials.confOf(graph.get_spouts().get("spout").get_common()).get(TASKS));
        Map<?, ?> words = (Map<?, ?>) conf.getOrDefault(SpareTasks.MARK, Map.of());
        return words.get("bolt") + " " + ComponentDials.confOf(graph.get_bolts().get("bolt").get_common()).get(TASKS);
    }

    @Test
    void onlyUnderActABoltGetsFourTasksForEachExecutor() {
        assertEquals("added 12", submit(keyed(), Map.of()));
        for (Map<String, Object> own : List.<Map<String, Object>>of(
            Map.of("topology.stormvane.autoscale", "advise"), Map.of("topology.stormvane.pinned", true))) {
            assertEquals("null null", submit(keyed(), own));
            assertEquals(own, conf);
        }
        presets.setScalesUnasked(false);
        assertEquals("null null", submit(keyed(), Map.of()));
        assertEquals("added 12", submit(keyed(), Map.of("topology.stormvane.autoscale", "act")));
    }

    @Test
    void whatTheOwnerSaidOfTasksHolds() {
        assertEquals("set 3", submit(counting(3, bolt -> bolt.shuffleGrouping("spout").setNumTasks(3)), Map.of()));
        assertEquals("set null", submit(counting(3, bolt -> bolt.shuffleGrouping("spout").setMaxTaskParallelism(4)), Map.of()));
        assertEquals("set null", submit(keyed(), Map.of(TASKS, 5)));
        assertEquals("fixed null", submit(keyed(), Map.of("topology.stormvane.scale.fixed", List.of("bolt"))));
    }

    @Test
    void boltThatWouldWorkOtherwiseGetsNone() {
        assertEquals("alone null", submit(counting(1, bolt -> bolt.shuffleGrouping("spout")), Map.of()));
        assertEquals("grouping null", submit(counting(2, bolt -> bolt.shuffleGrouping("spout").allGrouping("spout", "rules")), Map.of()));
        assertEquals("grouping null", submit(counting(2, bolt -> bolt.globalGrouping("spout")), Map.of()));
        assertEquals("timed null", submit(keyed(), Map.of("topology.tick.tuple.freq.secs", 5)));
        assertEquals("timed null", submit(graph(builder ->
            builder.setBolt("bolt", new Window().withTumblingWindow(BaseWindowedBolt.Count.of(9)), 2).shuffleGrouping("spout")), Map.of()));
        assertEquals("threads null", submit(graph(builder -> builder.setBolt("bolt", new Script(), 2).shuffleGrouping("spout")), Map.of()));
    }

    @Test
    void stateAnywhereLeavesEveryTaskIdAsItIs() {
        assertEquals("state null", submit(graph(builder -> {
            builder.setBolt("bolt", new TestWordCounter(), 2).shuffleGrouping("spout");
            builder.setBolt("sum", new Sum(), 2).shuffleGrouping("bolt");
        }), Map.of()));

        TridentTopology trident = new TridentTopology();
        trident.newStream("words", new TestWordSpout()).shuffle().each(WORD, new Debug()).parallelismHint(2);
        StormTopology graph = trident.build();
        StormTopology before = graph.deepCopy();
        new SpareTasks(Utils.readDefaultConfig(), new HashMap<>(), graph).add(presets, false);
        assertEquals(before, graph);
    }

    @Test
    void shuffleAcrossWorkersGetsAsManyAsKeepItLocal() {
        Map<Map<String, Object>, String> expected = Map.of(
            Map.of("topology.workers", 2, PENDING, 1000), "added 8",
            Map.of("topology.workers", 2, PENDING, 10_000), "added 4",
            Map.of("topology.workers", 2, PENDING, 20_000), "shuffle null",
            Map.of("topology.workers", 2), "shuffle null",
            Map.of("topology.workers", 2, PENDING, 1000, "topology.acker.executors", 0), "shuffle null",
            Map.of("topology.workers", 2, "topology.disable.loadaware.messaging", true), "added 8",
            Map.of(), "added 8");
        expected.forEach((own, result) -> assertEquals(result, submit(counting(2, bolt -> bolt.shuffleGrouping("spout")), own), "" + own));
    }

    @Test
    void onlyOurOwnCopyGetsMoreThanItWasSubmittedWith() {
        Map<String, Object> own = new HashMap<>(Map.of(SpareTasks.MARK, Map.of("bolt", "added")));
        assertEquals("set 9", submit(counting(9, bolt -> bolt.fieldsGrouping("spout", WORD).setNumTasks(9)), own));
        own.put("topology.stormvane.replaces", "t-1-1");
        assertEquals("added 36", submit(counting(9, bolt -> bolt.fieldsGrouping("spout", WORD).setNumTasks(9)), own));
        assertEquals("added 9", submit(counting(2, bolt -> bolt.fieldsGrouping("spout", WORD).setNumTasks(9)), own));
    }

    private static final class Window extends BaseWindowedBolt {
        private static final long serialVersionUID = 1L;

        @Override
        public void execute(TupleWindow window) {
        }
    }

    private static final class Script extends ShellBolt implements IRichBolt {
        private static final long serialVersionUID = 1L;

        Script() {
            super("python3", "work.py");
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
        }

        @Override
        public Map<String, Object> getComponentConfiguration() {
            return null;
        }
    }

    private static final class Sum extends BaseStatefulBolt<KeyValueState<String, Long>> {
        private static final long serialVersionUID = 1L;

        @Override
        public void initState(KeyValueState<String, Long> state) {
        }

        @Override
        public void execute(Tuple input) {
        }
    }
}
