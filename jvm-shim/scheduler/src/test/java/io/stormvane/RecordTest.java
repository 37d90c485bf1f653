package io.stormvane;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.stormvane.internal.wire.Plan;
import io.stormvane.internal.wire.Round;
import io.stormvane.internal.wire.Supervisor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordTest {
    @Test
    void recordComesBackInTheNextRoundAndTheFallbackHonoursItsDrains(@TempDir Path dir) throws IOException {
        String record = "{\"version\":7,\"drains\":[{\"host\":\"n0\",\"more\":1}]}";
        try (Rig rig = new Rig(dir, 2, 2); FakeOptimizer optimizer = new FakeOptimizer(rig)) {
            optimizer.planner = round -> new Plan().setRecord(record);
            rig.prepare().round();
            rig.submit("t", 4, 4);
            rig.round();
            assertEquals("", optimizer.rounds.remove().getRecord());
            assertEquals(record, optimizer.rounds.remove().getRecord());
            rig.assertStatus("t", "Placed by the fallback");
            assertEquals(Set.of("n1:1", "n1:2"), rig.workers("t").keySet());
        }
    }

    @Test
    void wokenHostLeavesTheBlacklistAndOneBeingReleasedIsClosed(@TempDir Path dir) throws IOException {
        String record = "{\"version\":3,\"hosts\":[{\"host\":\"n0\",\"closed\":true},{\"host\":\"n1\",\"pardoned\":true}]}";
        try (Rig rig = new Rig(dir, 3, 2); FakeOptimizer optimizer = new FakeOptimizer(rig)) {
            optimizer.planner = round -> new Plan().setRecord(record);
            rig.blacklist.addAll(Set.of("n1", "n2"));
            rig.prepare().round();
            rig.submit("t", 4, 4);
            rig.round();
            assertTrue(optimizer.rounds.remove().getSupervisors().get(1).isBlacklisted());
            assertFalse(optimizer.rounds.remove().getSupervisors().get(1).isBlacklisted());
            assertEquals(Set.of("n1:1", "n1:2"), rig.workers("t").keySet());
        }
    }

    @Test
    void storedRecordIsConfirmedWithoutAnotherRound(@TempDir Path dir) throws IOException, InterruptedException {
        try (Rig rig = new Rig(dir, 1, 1); FakeOptimizer optimizer = new FakeOptimizer(rig)) {
            optimizer.planner = round -> new Plan().setRecord("{}");
            rig.prepare().round();
            assertEquals("{}", optimizer.confirmed.poll(1, TimeUnit.MINUTES));
        }
    }

    @Test
    void drainedAndUndrainedHostsLeaveTheBlacklist(@TempDir Path dir) throws IOException {
        String record = "{\"drains\":[{\"host\":\"n0\"}],\"returns\":[{\"host\":\"n1\",\"pardoned\":true},{\"host\":\"n2\"}]}";
        try (Rig rig = new Rig(dir, 3, 2); FakeOptimizer optimizer = new FakeOptimizer(rig)) {
            optimizer.planner = round -> new Plan().setRecord(record);
            rig.blacklist.addAll(Set.of("n0", "n1", "n2"));
            rig.prepare().round();
            rig.round();
            optimizer.rounds.remove();
            assertEquals(List.of(false, false, true),
                optimizer.rounds.remove().getSupervisors().stream().map(Supervisor::isBlacklisted).collect(Collectors.toList()));
        }
    }

    @Test
    void guaranteesReachTheOptimizerAndTheUi(@TempDir Path dir) throws IOException {
        try (Rig rig = new Rig(dir, 1, 1); FakeOptimizer optimizer = new FakeOptimizer(rig)) {
            rig.conf.putAll(Map.of("stormvane.packing", "resources",
                "resource.aware.scheduler.user.pools",
                Map.of("ann", Map.of("cpu", 200, "memory", 1000, "gpu.count", 2)),
                "resource.aware.scheduler.priority.strategy", "com.example.Order"));
            rig.prepare().round();
            Round round = optimizer.rounds.remove();
            assertEquals(200, round.getGuarantees().get("ann").getCpuPercent());
            assertEquals(Map.of("gpu.count", 2.0), round.getGuarantees().get("ann").getGeneric());
            assertEquals("com.example.Order", round.getSettings().get("resource.aware.scheduler.priority.strategy"));
            assertEquals(Map.of("ann", Map.of("cpu", 200.0, "memory", 1000.0, "gpu.count", 2.0)),
                rig.scheduler.config());
        }
    }
}
