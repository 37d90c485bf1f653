package io.stormvane;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.storm.generated.WorkerResources;
import org.apache.storm.scheduler.SupervisorDetails;
import org.apache.storm.scheduler.WorkerSlot;
import org.apache.storm.testing.TestWordCounter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What must hold whether the real optimizer decides or the fallback does. */
@ParameterizedClass(name = "with optimizer: {0}")
@ValueSource(booleans = {true, false})
class RoundsTest {
    @Parameter
    private boolean withOptimizer;
    private Rig rig;

    @BeforeEach
    void start(@TempDir Path dir) {
        rig = new Rig(dir, 3, 2);
        if (!withOptimizer) {
            rig.conf.put("stormvane.optimizer.binary", dir.resolve("absent").toString());
        }
        rig.prepare();
    }

    @AfterEach
    void stop() {
        rig.close();
        assertEquals(withOptimizer, rig.fallbacks() == 0);
    }

    @Test
    void newTopologyGetsItsWorkersAwayFromTheBlacklist() {
        rig.blacklist.add("n0");
        rig.submit("t", 9, 12);
        rig.round();
        assertEquals(Set.of("n1:1", "n1:2", "n2:1", "n2:2"), rig.workers("t").keySet());
        assertEquals(0, rig.unplaced("t"));
    }

    @Test
    void repairReplacesEachLostWorkerAndTouchesNoSurvivor() {
        rig.submit("t", 1, 4);
        rig.alreadyRuns("t", "n0", 1, 1, 2);
        rig.alreadyRuns("t", "n1", 1, 3);
        rig.alreadyRuns("t", "n1", 2, 4);
        rig.round();
        rig.workerDies("t", "n1:1");
        rig.workerDies("t", "n1:2");
        rig.round();
        assertEquals(3, rig.workers("t").size());
        assertEquals(Set.of(1, 2), rig.workers("t").get("n0:1"));
        assertEquals(0, rig.unplaced("t"));
    }

    @Test
    void repairWaitsForADeadWorkersPortRatherThanRestartASurvivor() {
        rig.submit("t", 6, 12);
        rig.round();
        Map<String, Set<Integer>> before = rig.workers("t");
        rig.workerDies("t", "n1:1");
        rig.round();
        assertEquals(5, rig.workers("t").size());
        rig.assertStatus("t", "executors wait");
        rig.round();
        assertEquals(before, rig.workers("t"));
        assertFalse(rig.status("t").contains("wait"));
    }

    private void loseNode(String node) {
        rig.workers("t").keySet().stream().filter(slot -> slot.startsWith(node))
            .forEach(slot -> rig.workerDies("t", slot));
        rig.supervisors.remove(node);
    }

    @Test
    void fullClusterRunsTheTopologyWholeOnTheWorkersThatRemain() {
        rig.submit("t", 6, 12);
        rig.round();
        rig.submit("a", 1, 2);
        loseNode("n2");
        rig.round();
        Map<String, Set<Integer>> repacked = rig.workers("t");
        assertEquals(Set.of("n0:1", "n0:2", "n1:1", "n1:2"), repacked.keySet());
        assertEquals(0, rig.unplaced("t"));
        rig.round();
        assertEquals(repacked, rig.workers("t"));
    }

    @Test
    void survivorsThatCouldNotStartAgainStayAsTheyAre() {
        rig.submit("t", 6, 12);
        rig.round();
        Map<String, Set<Integer>> before = rig.workers("t");
        rig.blacklist.add("n0");
        loseNode("n2");
        rig.round();
        assertEquals(0, rig.unplaced("t"));
        assertEquals(before.get("n0:1"), rig.workers("t").get("n0:1"));
        assertEquals(before.get("n0:2"), rig.workers("t").get("n0:2"));
    }

    @Test
    void pinnedSurvivorsAreNotRestarted() {
        rig.submit("t", 6, 12, Map.of("topology.stormvane.pinned", true), graph -> { });
        rig.round();
        loseNode("n2");
        Map<String, Set<Integer>> survivors = rig.workers("t");
        rig.round();
        rig.round();
        assertEquals(survivors, rig.workers("t"));
    }

    @Test
    void portThatNeverComesBackIsAwaitedForOneRoundOnly() {
        rig.submit("t", 6, 12);
        rig.round();
        rig.workerDies("t", "n1:2");
        rig.supervisors.put("n1", new SupervisorDetails("n1", "n1", null, List.of(1),
            Map.of("cpu.pcore.percent", 400.0, "memory.mb", 4096.0)));
        rig.round();
        rig.assertStatus("t", "executors wait");
        rig.round();
        assertEquals(0, rig.unplaced("t"));
    }

    @Test
    void lossFromBeforeAFailoverIsAwaitedForOneRoundOnly() {
        rig.supervisors.keySet().retainAll(Set.of("n0"));
        rig.submit("t", 3, 6);
        rig.alreadyRuns("t", "n0", 1, 1, 2);
        rig.alreadyRuns("t", "n0", 2, 3, 4);
        rig.round();
        assertEquals(2, rig.unplaced("t"));
        rig.round();
        assertEquals(0, rig.unplaced("t"));
    }

    @Test
    void deathOfEveryWorkerIsNotTakenForARebalance() {
        rig.submit("t", 1, 2);
        rig.round();
        String slot = rig.workers("t").keySet().iterator().next();
        rig.workerDies("t", slot);
        rig.round();
        assertEquals(0, rig.unplaced("t"));
        assertFalse(rig.workers("t").containsKey(slot));
    }

    @Test
    void rebalanceIsAnsweredAtOnceAndLosesNoSlotToAWaitingTopology() {
        rig.submit("t", 6, 12);
        rig.round();
        Map<String, Set<Integer>> before = rig.workers("t");
        rig.submit("a", 1, 2);
        rig.rebalanceRound("t");
        assertEquals(before, rig.workers("t"));

        rig.submit("t", 6, 13);
        rig.rebalanceRound("t");
        assertEquals(0, rig.unplaced("t"));

        rig.submit("t", 2, 13);
        rig.rebalanceRound("t");
        assertEquals(2, rig.workers("t").size());
        assertEquals(2, rig.unplaced("a"));
        rig.round();
        assertEquals(0, rig.unplaced("a"));
    }

    @Test
    void roundingNeverChangesAWorkersResources() {
        rig.submit("t", 4, 2, Map.of(), graph -> {
            for (int i = 1; i <= 50; i++) {
                graph.setBolt("b" + i, new TestWordCounter()).shuffleGrouping("spout").setCPULoad(i / 7.0).setMemoryLoad(i / 3.0);
            }
        });
        rig.round();
        Map<WorkerSlot, WorkerResources> first = new HashMap<>(rig.cluster.getWorkerResourcesMap().get("t"));
        rig.round();
        assertEquals(first, rig.cluster.getWorkerResourcesMap().get("t"));

        // With half the executors gone, Nimbus's map is smaller and has another order.
        first.keySet().stream().limit(2).forEach(slot -> rig.workerDies("t", slot.getId()));
        rig.round();
        Map<WorkerSlot, WorkerResources> after = rig.cluster.getWorkerResourcesMap().get("t");
        assertTrue(first.keySet().stream().skip(2).allMatch(slot -> first.get(slot).equals(after.get(slot))));
    }
}
