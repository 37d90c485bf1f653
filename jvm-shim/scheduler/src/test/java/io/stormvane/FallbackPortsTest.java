package io.stormvane;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On its old port, a changed worker can die of tuples for tasks that it no longer has (STORM-3751). */
class FallbackPortsTest {
    private Rig rig;

    @BeforeEach
    void start(@TempDir Path dir) {
        rig = new Rig(dir, 2, 2);
        rig.conf.put("stormvane.optimizer.binary", dir.resolve("absent").toString());
        rig.prepare();
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    @Test
    void rebalanceStartsChangedWorkersInEmptySlots() {
        rig.submit("t", 1, 4);
        rig.alreadyRuns("t", "n0", 1, 1, 2, 3, 4);
        rig.round();
        rig.submit("t", 2, 4);
        rig.rebalanceRound("t");
        assertEquals(Set.of("n0:2", "n1:1"), rig.workers("t").keySet());
    }

    @Test
    void rebalanceTakesAnOldPortWhereNoneIsEmpty() {
        rig.submit("t", 1, 4);
        rig.alreadyRuns("t", "n0", 1, 1, 2, 3, 4);
        rig.round();
        rig.submit("t", 4, 4);
        rig.rebalanceRound("t");
        assertEquals(4, rig.workers("t").size());
    }

    @Test
    void workerThatComesOutTheSameKeepsItsPort() {
        rig.submit("t", 2, 3);
        rig.alreadyRuns("t", "n0", 2, 1);
        rig.alreadyRuns("t", "n1", 1, 2, 3);
        rig.round();
        rig.submit("t", 3, 3);
        rig.rebalanceRound("t");
        assertEquals(Map.of("n0:2", Set.of(1), "n1:2", Set.of(2), "n0:1", Set.of(3)), rig.workers("t"));
    }

    @Test
    void repackStartsASurvivorInAnEmptySlot() {
        rig.submit("t", 2, 4, Map.of("topology.stormvane.max.workers.per.host", 1), graph -> { });
        rig.alreadyRuns("t", "n0", 1, 1, 2);
        rig.supervisors.remove("n1");
        rig.round();
        rig.round();
        assertEquals(Map.of("n0:2", Set.of(1, 2, 3, 4)), rig.workers("t"));
    }
}
