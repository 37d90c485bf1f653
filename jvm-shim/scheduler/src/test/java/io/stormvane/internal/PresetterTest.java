package io.stormvane.internal;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.stormvane.internal.wire.Preset;
import io.stormvane.internal.wire.Presets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.generated.ComponentCommon;
import org.apache.storm.generated.InvalidTopologyException;
import org.apache.storm.generated.JavaObject;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.testing.TestWordCounter;
import org.apache.storm.testing.TestWordSpout;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.utils.Utils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PresetterTest {
    private static final String BATCH = "topology.producer.batch.size";
    private static final String WAIT = "topology.bolt.wait.strategy";
    private static final String MODE = "topology.stormvane.tune";

    private final Presets presets = new Presets(true, true, true, List.of());
    private StormTopology graph;

    @AfterEach
    void forget() {
        Presetter.follow(null);
    }

    private static StormTopology build() {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("spout", new TestWordSpout());
        builder.setBolt("count", new TestWordCounter(), 4).shuffleGrouping("spout");
        return builder.createTopology();
    }

    private Map<String, Object> submit(Map<String, Object> own) throws InvalidTopologyException {
        Map<String, Object> nimbus = Utils.readDefaultConfig();
        nimbus.put("topology.auto.task.hooks", List.of("io.stormvane.MetricsHook"));
        Presetter.follow(presets);
        Map<String, Object> conf = new HashMap<>(own);
        graph = build();
        new Submissions(nimbus).admit("t", conf, graph);
        return conf;
    }

    private void remember(String owner, Map<String, String> owners, Map<String, String> values) {
        presets.setKnown(List.of(new Preset(owner, "t", List.of("count", "spout"), owners, values)));
    }

    private void assertUntouched(Map<String, Object> own) throws InvalidTopologyException {
        assertEquals(own, submit(own));
        assertEquals(build(), graph);
    }

    @Test
    void unlessTuningActsASubmissionStaysAsItIs() throws InvalidTopologyException {
        assertUntouched(Map.of(MODE, "advise"));
        assertUntouched(Map.of(MODE, false));
        assertUntouched(Map.of("topology.stormvane.pinned", true));
        assertUntouched(Map.of("topology.auto.task.hooks", List.of()));
        assertUntouched(Map.of(Tunables.STAMP, "tune-3"));
        presets.setActsUnasked(false).setActsIfAsked(false);
        assertUntouched(Map.of());
        assertUntouched(Map.of(MODE, "act"));
    }

    @Test
    void theGateHoldsTheSpoutsBytesAndOnlyWhereEveryHostHasOurClasses() throws InvalidTopologyException {
        assertEquals("io.stormvane.AdaptiveWait", submit(Map.of()).get(WAIT));
        JavaObject gate = graph.get_spouts().get("spout").get_spout_object().get_java_object();
        assertArrayEquals(build().get_spouts().get("spout").get_spout_object().get_serialized_java(),
            gate.get_args_list().get(0).get_binary_arg());
        assertEquals("a.Own", submit(Map.of(WAIT, "a.Own")).get(WAIT));
        presets.setEquipped(false);
        assertNull(submit(Map.of()).get(WAIT));
        assertEquals(build(), graph);
    }

    @Test
    void aPresetIsForItsOwnerAndTheValuesThatItWasFoundWith() throws InvalidTopologyException {
        String user = System.getProperty("user.name");
        Map<String, String> owners = Map.of(BATCH, "1", "topology.max.spout.pending", "null");
        remember(user, owners, Map.of(BATCH, "50"));
        Map<String, Object> tuned = submit(Map.of());
        assertEquals("50", tuned.get(BATCH).toString());
        assertEquals("1", Utils.parseJson(tuned.get(Tunables.OWNERS).toString()).get(BATCH));
        assertNull(submit(Map.of("topology.max.spout.pending", 10)).get(BATCH));
        assertEquals(1, submit(Map.of(BATCH, 1)).get(BATCH));
        remember("another", owners, Map.of(BATCH, "50"));
        assertNull(submit(Map.of()).get(BATCH));
    }

    @Test
    void fewerExecutorsKeepTheirTasksAndNeedTheOwnersWord() throws InvalidTopologyException {
        remember(System.getProperty("user.name"), Map.of("executors/count", "4", "heap/count", "128"),
            Map.of("executors/count", "2", "heap/count", "256"));
        submit(Map.of());
        assertEquals(4, graph.get_bolts().get("count").get_common().get_parallelism_hint());
        submit(Map.of(MODE + ".override", true));
        ComponentCommon count = graph.get_bolts().get("count").get_common();
        Map<String, Object> conf = Utils.parseJson(count.get_json_conf());
        assertEquals(List.of("2", "4", "256.0"), List.of(String.valueOf(count.get_parallelism_hint()),
            conf.get("topology.tasks").toString(), conf.get("topology.component.resources.onheap.memory.mb").toString()));
    }

    @Test
    void aBadPresetLeavesTheSubmissionAsItIs() throws InvalidTopologyException {
        for (Map<String, String> bad : List.of(Map.of(BATCH, "20000"), Map.of(BATCH, "\"x\""), Map.of("topology.workers", "9"),
            Map.of(BATCH, "{"), Map.of("topology.worker.gc.childopts", "\"-javaagent:x\""))) {
            remember(System.getProperty("user.name"), Map.of(), bad);
            assertUntouched(Map.of());
        }
    }

    @Test
    void theOptionsOfAJvmDoNotLeaveNimbus() {
        String key = "topology.worker.gc.childopts";
        assertTrue(Tunables.in(Map.of()).containsKey(key));
        assertFalse(Tunables.in(Map.of(key, "-Dpassword=x")).containsKey(key));
        assertFalse(Tunables.in(Map.of("worker.gc.childopts", "-XX:+UseZGC")).containsKey(key));
    }

    @Test
    void theTopologysPendingLimitIsUnknownWhereASpoutHasItsOwn() {
        String key = "topology.max.spout.pending";
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("first", new TestWordSpout());
        assertEquals("100", Tunables.in(Map.of(key, 100), builder.createTopology()).get(key));
        builder.setSpout("second", new TestWordSpout()).setMaxSpoutPending(50_000);
        assertFalse(Tunables.in(Map.of(key, 100), builder.createTopology()).containsKey(key));
    }
}
