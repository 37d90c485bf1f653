package io.stormvane;

import static io.stormvane.FakeOptimizer.decision;
import static io.stormvane.FakeOptimizer.worker;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.stormvane.internal.wire.Plan;
import io.stormvane.internal.wire.Round;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.DefaultScheduler;
import org.apache.storm.scheduler.Topologies;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Public, because the shim must be able to make the nested scheduler. */
public class ShadowTest {
    private Rig rig;
    private FakeOptimizer optimizer;

    public static class Wrecker extends DefaultScheduler {
        @Override
        public void schedule(Topologies topologies, Cluster cluster) {
            cluster.freeSlots(cluster.getUsedSlots());
            throw new StackOverflowError();
        }
    }

    @BeforeEach
    void start(@TempDir Path dir) throws IOException {
        rig = new Rig(dir, 2, 2);
        optimizer = new FakeOptimizer(rig);
        rig.submit("old", 1, 2);
        rig.alreadyRuns("old", "n0", 1, 1, 2);
        rig.submit("t", 2, 2);
    }

    @AfterEach
    void stop() throws IOException {
        rig.close();
        optimizer.close();
    }

    @Test
    void theOtherSchedulerDecidesAndTheOptimizerLearnsBothSides() throws InterruptedException {
        rig.conf.put("stormvane.shadow.of", DefaultScheduler.class.getName());
        optimizer.answers(decision("old"), decision("t", worker("n1", 2, 1, 2)));
        rig.prepare().round();
        assertEquals(2, rig.workers("t").size());
        assertEquals("", rig.status("t"));
        Round round = optimizer.rounds.take();
        assertTrue(round.getTopologies().get(1).getWorkers().isEmpty());
        assertEquals(2, round.getShadow().getWorkers().get("t").size());
    }

    @Test
    void schedulerThatKeepsPlacementIsNeverOverruledAndNeedsNoOptimizer() throws InterruptedException {
        rig.conf.put("stormvane.placement.by", DefaultScheduler.class.getName());
        optimizer.planner = round -> new Plan().setDecisions(List.of(decision("t", worker("n1", 2, 1, 2)))).setRecord("{}");
        rig.prepare().round();
        assertEquals(2, rig.workers("t").size());
        assertTrue(optimizer.rounds.take().getShadow().isPlacesOnly());
        assertEquals("{}", optimizer.confirmed.take());

        optimizer.refusal = "it is away";
        rig.submit("late", 1, 1);
        rig.round();
        assertEquals(1, rig.workers("late").size());
        assertEquals("", rig.status("late"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"io.stormvane.ShadowTest$Wrecker", "no.such.Scheduler", "java.lang.String", "io.stormvane.StormvaneScheduler"})
    void brokenSchedulerCostsNoWorker(String name) {
        rig.conf.put("stormvane.shadow.of", name);
        rig.prepare().round();
        assertEquals(Map.of("n0:1", Set.of(1, 2)), rig.workers("old"));
        assertEquals(0, rig.unplaced("t"));
        rig.assertStatus("t", "Placed by the fallback");
    }
}
