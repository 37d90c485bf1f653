package io.stormvane;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashMap;
import java.util.Map;
import org.apache.storm.generated.InvalidTopologyException;
import org.apache.storm.testing.TestWordSpout;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.utils.Utils;
import org.junit.jupiter.api.Test;

class ValidatorTest {
    private static final String ACKERS = "topology.acker.executors";
    private static final String PER_WORKER = "topology.ras.acker.executors.per.worker";
    private static final Map<String, Object> RESOURCES = Map.of("stormvane.packing", "resources");

    /** The topology's 20 executors and one acker fill four heaps of 768 MB. */
    private static Map<String, Object> submit(String name, Map<String, Object> nimbus, Map<String, Object> own)
        throws InvalidTopologyException {
        Map<String, Object> conf = new HashMap<>(Utils.readDefaultConfig());
        conf.putAll(nimbus);
        StormvaneValidator validator = new StormvaneValidator();
        validator.prepare(conf);
        TopologyBuilder graph = new TopologyBuilder();
        graph.setSpout("spout", new TestWordSpout(), 20);
        Map<String, Object> submitted = new HashMap<>(own);
        validator.validate(name, submitted, graph.createTopology());
        return submitted;
    }

    @Test
    void ackersFollowTheEstimatedWorkersOnlyWhereNobodyChoseThem() throws InvalidTopologyException {
        assertEquals(Map.of(ACKERS, 4, PER_WORKER, 1), submit("t", RESOURCES, Map.of()));
        assertEquals(8, submit("t", RESOURCES, Map.of(PER_WORKER, 2)).get(ACKERS));
        assertEquals(0, submit("t", RESOURCES, Map.of(ACKERS, 0)).get(ACKERS));
        assertEquals(Map.of(), submit("t", Map.of(), Map.of()));
    }

    @Test
    void ackersPerWorkerFollowTheChosenAckersOrElseStormYaml() throws InvalidTopologyException {
        assertEquals(2, submit("t", RESOURCES, Map.of(ACKERS, 7)).get(PER_WORKER));
        assertEquals(0, submit("t", RESOURCES, Map.of(ACKERS, 0)).get(PER_WORKER));
        assertEquals(3, submit("t", Map.of("stormvane.packing", "resources", PER_WORKER, 3), Map.of()).get(PER_WORKER));
    }

    @Test
    void theAdminsValidatorStillRefusesAndSoDoesAMissingOne() {
        String strict = "org.apache.storm.nimbus.StrictTopologyValidator";
        assertThrows(InvalidTopologyException.class, () -> submit("a.b", Map.of("stormvane.validator.of", strict), Map.of()));
        assertTrue(assertThrows(InvalidTopologyException.class, () -> submit("t", Map.of("stormvane.validator.of", "a.B"), Map.of()))
            .get_msg().contains("stormvane.validator.of"));
    }
}
