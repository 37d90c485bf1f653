package io.stormvane;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.storm.scheduler.SupervisorDetails;
import org.apache.storm.scheduler.resource.normalization.NormalizedResourceRequest;
import org.apache.storm.testing.TestWordCounter;
import org.apache.storm.topology.SharedOnHeap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Rules written in Storm's own terms bind under resources packing, whether the real optimizer decides or the fallback does. */
@ParameterizedClass(name = "with optimizer: {0}")
@ValueSource(booleans = {true, false})
class HardRulesTest {
    @Parameter
    private boolean withOptimizer;
    private Rig rig;

    @BeforeEach
    void start(@TempDir Path dir) {
        rig = new Rig(dir, 3, 8);
        rig.conf.put("stormvane.packing", "resources");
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

    private void equip(String node, Object meta, Map<String, Double> resources) {
        rig.supervisors.put(node, new SupervisorDetails(node, node, meta, rig.supervisors.get(node).getAllPorts(), resources));
    }

    private String nodeOf(int task) {
        return rig.workers("t").entrySet().stream().filter(worker -> worker.getValue().contains(task)).findAny().orElseThrow()
            .getKey().split(":")[0];
    }

    @Test
    void heapCapAndNodeMemoryBind() {
        rig.submit("t", 1, 80);
        rig.submit("too-much", 1, 20);
        rig.round();
        assertEquals(0, rig.unplaced("t"));
        assertEquals(20, rig.unplaced("too-much"));
        rig.cluster.getWorkerResourcesMap().get("t").values().forEach(worker -> assertTrue(worker.get_mem_on_heap() <= 768));
        for (String node : rig.supervisors.keySet()) {
            NormalizedResourceRequest used = rig.cluster.getAllScheduledResourcesForNode(node);
            assertTrue(used.getTotalMemoryMb() <= 4096 && used.getTotalCpu() <= 400);
        }
    }

    @Test
    void sharedHeapCountsOncePerWorker() {
        rig.submit("t", 1, 2, Map.of(), graph -> {
            for (String id : List.of("x", "y", "z")) {
                graph.setBolt(id, new TestWordCounter()).shuffleGrouping("spout").addSharedMemory(new SharedOnHeap(500, "cache"));
            }
        });
        rig.round();
        assertEquals(0, rig.unplaced("t"));
        rig.cluster.getWorkerResourcesMap().get("t").values().forEach(worker -> assertTrue(worker.get_mem_on_heap() <= 768));
    }

    @Test
    void tagsAndGenericResourcesChooseTheNode() {
        equip("n1", Map.of("tags", "ssd, big"), Map.of("cpu.pcore.percent", 400.0, "memory.mb", 4096.0));
        equip("n2", null, Map.of("cpu.pcore.percent", 400.0, "memory.mb", 4096.0, "gpu.count", 1.0));
        rig.submit("t", 1, 2, Map.of("topology.stormvane.tags.forbidden", List.of("big")), graph -> {
            graph.setBolt("x", new TestWordCounter()).shuffleGrouping("spout")
                .addConfiguration("topology.stormvane.tags.required", "ssd").addConfiguration("topology.stormvane.tags.forbidden", "");
            graph.setBolt("y", new TestWordCounter()).shuffleGrouping("spout").addResource("gpu.count", 1);
        });
        rig.round();
        assertEquals(List.of("n1", "n2"), List.of(nodeOf(3), nodeOf(4)));
        assertEquals(Set.of(3), rig.workers("t").entrySet().stream().filter(worker -> worker.getKey().startsWith("n1"))
            .map(Map.Entry::getValue).findAny().orElseThrow());
    }

    @Test
    void executorsWaitRatherThanBreakATag() {
        rig.submit("t", 1, 2, Map.of("topology.stormvane.tags.required", "gpu"), graph -> { });
        rig.round();
        assertEquals(2, rig.unplaced("t"));
        rig.assertStatus("t", withOptimizer ? "needs a node tagged gpu" : "no room within the rules");
    }

    @Test
    void constraintsAndSpreadBind() {
        rig.submit("t", 1, 4, Map.of("topology.ras.constraints", List.of(List.of("bolt", "spout")),
            "topology.spread.components", List.of("spout")), graph -> { });
        rig.round();
        assertEquals(4, rig.workers("t").size());
        assertEquals(3, Set.of(nodeOf(2), nodeOf(3), nodeOf(4)).size());
    }

    @Test
    void oneExecutorPerWorkerAndWorkersPerHostBind() {
        Map<String, Object> conf = Map.of("topology.ras.one.executor.per.worker", true, "topology.stormvane.max.workers.per.host", 2);
        rig.submit("t", 1, 6, conf, graph -> { });
        rig.submit("seven", 1, 7, conf, graph -> { });
        rig.round();
        assertEquals(6, rig.workers("t").size());
        assertEquals(7, rig.unplaced("seven"));
    }

    @Test
    void onlyTheOptimizerEvicts() {
        rig.submit("t", 1, 90);
        rig.round();
        rig.submit("urgent", 1, 20, Map.of("topology.priority", 0), graph -> { });
        rig.round();
        assertEquals(withOptimizer, rig.workers("t").isEmpty());
        assertEquals(withOptimizer ? 0 : 20, rig.unplaced("urgent"));
    }

    @Test
    void malformedConstraintsCostOnlyTheirOwnTopologyItsConstraints() {
        rig.submit("t", 1, 2, Map.of("topology.ras.constraints", List.of("bolt")), graph -> { });
        rig.round();
        assertFalse(rig.workers("t").isEmpty());
        rig.assertStatus("t", withOptimizer ? "Ignored topology.ras.constraints" : "Every executor has a worker");
    }
}
