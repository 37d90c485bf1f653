package io.stormvane;

import static io.stormvane.FakeOptimizer.decision;
import static io.stormvane.FakeOptimizer.worker;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.stormvane.internal.wire.Decision;
import io.stormvane.internal.wire.Stop;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** On two supervisors with two slots each, "old" runs in n0:1 and "new" waits. A third supervisor is blacklisted. */
class PlanValidationTest {
    private Rig rig;
    private FakeOptimizer optimizer;

    @BeforeEach
    void start(@TempDir Path dir) throws IOException {
        rig = new Rig(dir, 3, 2);
        optimizer = new FakeOptimizer(rig);
        rig.blacklist.add("n2");
        rig.submit("old", 1, 2);
        rig.alreadyRuns("old", "n0", 1, 1, 2);
        rig.submit("new", 2, 2);
        rig.prepare();
    }

    @AfterEach
    void stop() throws IOException {
        rig.close();
        optimizer.close();
    }

    static Stream<Arguments> invalidPlans() {
        Decision idle = decision("old");
        Decision good = decision("new", worker("n1", 1, 1, 2));
        return Stream.of(
            arguments("occupied slot n0:1", List.of(idle, decision("new", worker("n0", 1, 1, 2)))),
            arguments("occupied slot n1:1", List.of(idle, decision("new", worker("n1", 1, 1), worker("n1", 1, 2)))),
            arguments("unknown node or port, n9:1", List.of(idle, decision("new", worker("n9", 1, 1, 2)))),
            arguments("unknown node or port, n1:9", List.of(idle, decision("new", worker("n1", 9, 1, 2)))),
            arguments("blacklisted host n2", List.of(idle, decision("new", worker("n2", 1, 1, 2)))),
            arguments("without a supervisor", List.of(idle, decision("new", worker(null, 1, 1, 2)))),
            arguments("[2, 2] twice", List.of(idle, decision("new", worker("n1", 1, 1, 2), worker("n1", 2, 2)))),
            arguments("[1, 1] twice", List.of(decision("old", worker("n1", 2, 1)), good)),
            arguments("1 executors missing", List.of(idle, decision("new", worker("n1", 1, 1)))),
            arguments("no executor [3, 3]", List.of(idle, decision("new", worker("n1", 1, 1, 2, 3)))),
            arguments("empty worker", List.of(idle, decision("new", worker("n1", 1, 1, 2), worker("n1", 2)))),
            arguments("new is left out", List.of(idle)),
            arguments("ghost is unknown", List.of(idle, good, decision("ghost"))),
            arguments("without an action id", List.of(moveOld(""), good)),
            arguments("no worker to stop", List.of(idle, good.deepCopy().setStop(List.of(new Stop("n0", 1, "a1"))))),
            arguments("unknown node or port, n9:2", List.of(moveOld("a1"), decision("new", worker("n9", 2, 1, 2)))));
    }

    private static Decision moveOld(String actionId) {
        return decision("old", worker("n1", 2, 1, 2)).setStop(List.of(new Stop("n0", 1, actionId)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("invalidPlans")
    void invalidPlanIsRejectedWholeAndTheFallbackPlaces(String fault, List<Decision> decisions) {
        optimizer.answers(decisions.toArray(new Decision[0]));
        rig.round();
        assertEquals(Map.of("n0:1", Set.of(1, 2)), rig.workers("old"));
        assertEquals(Map.of("n1:1", Set.of(1), "n0:2", Set.of(2)), rig.workers("new"));
        rig.assertStatus("new", "Placed by the fallback, because the optimizer's plan was invalid");
        rig.assertStatus("new", fault);
        assertEquals(1, rig.fallbacks());
    }

    @Test
    void changesThatDependOnEachOtherApplyTogether() {
        optimizer.answers(decision("new", worker("n0", 1, 1, 2)), moveOld("a1"));
        rig.round();
        assertEquals(Map.of("n1:2", Set.of(1, 2)), rig.workers("old"));
        assertEquals(Map.of("n0:1", Set.of(1, 2)), rig.workers("new"));
        assertEquals("Stormvane: Fine. Placed by fake.", rig.status("new"));
        assertEquals(0, rig.fallbacks());
        assertEquals(1, rig.registry.registerTimer("stormvane:round-time").getCount());
    }

    @Test
    void survivorMayRestartInItsSlotWithTheExecutorsThatWereLost() {
        rig.alreadyRuns("new", "n1", 1, 1);
        Stop survivor = new Stop("n1", 1, "repack-new");
        optimizer.answers(decision("old"), decision("new", worker("n1", 1, 1, 2)).setStop(List.of(survivor)));
        rig.round();
        assertEquals(Map.of("n1:1", Set.of(1, 2)), rig.workers("new"));
        assertEquals(0, rig.fallbacks());
    }

    @Test
    void executorsMayBeLeftWaitingOnPurpose() {
        optimizer.answers(decision("old"), decision("new").setWaiting(2));
        rig.round();
        assertEquals(2, rig.unplaced("new"));
        assertEquals(0, rig.fallbacks());
    }

    @Test
    void workersThatDoNotChangeMayBeOnVanishedOrBlacklistedNodes() {
        optimizer.answers(decision("old"), decision("new", worker("n1", 1, 1, 2)));
        rig.round();
        rig.supervisors.remove("n0");
        rig.blacklist.add("n1");
        rig.rebalanceRound("new");
        assertEquals(Map.of("n0:1", Set.of(1, 2)), rig.workers("old"));
        assertEquals(0, rig.fallbacks());
    }

    @Test
    void slotsOfARebalancingTopologyStayReserved() {
        optimizer.answers(decision("old"), decision("new").setWaiting(2));
        rig.round();
        optimizer.answers(decision("old", worker("n1", 1, 1, 2)), decision("new", worker("n0", 1, 1, 2)));
        rig.rebalanceRound("old");
        rig.assertStatus("new", "occupied slot n0:1");
        assertEquals(Map.of("n0:1", Set.of(1, 2)), rig.workers("old"));
    }
}
