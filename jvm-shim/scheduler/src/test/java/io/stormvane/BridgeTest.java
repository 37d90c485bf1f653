package io.stormvane;

import static io.stormvane.FakeOptimizer.decision;
import static io.stormvane.FakeOptimizer.worker;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.stormvane.internal.wire.Component;
import io.stormvane.internal.wire.Grouping;
import io.stormvane.internal.wire.Input;
import io.stormvane.internal.wire.Plan;
import io.stormvane.internal.wire.Round;
import io.stormvane.internal.wire.Topology;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.apache.storm.testing.TestWordCounter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class BridgeTest {
    @TempDir
    private Path dir;
    private Rig rig;
    private FakeOptimizer optimizer;

    @BeforeEach
    void start() throws IOException {
        rig = new Rig(dir, 2, 2);
        optimizer = new FakeOptimizer(rig);
        rig.submit("t", 1, 2);
    }

    @AfterEach
    void stop() throws IOException {
        rig.close();
        optimizer.close();
    }

    private void assertFallsBack(String cause) {
        rig.prepare().round();
        assertEquals(0, rig.unplaced("t"));
        rig.assertStatus("t", cause);
    }

    @Test
    void roundNamesNimbussUserAndTheLimitsButNoAddressWithoutARecord() throws InterruptedException {
        rig.conf.put("storm.local.hostname", "master");
        String perWorker = "topology.ras.acker.executors.per.worker";
        rig.submit("t", 1, 2, Map.of("topology.workers", 3, "topology.max.spout.pending", 50, perWorker, 2),
            graph -> { });
        rig.prepare().round();
        Round round = optimizer.rounds.take();
        assertFalse(round.isSetNimbus());
        assertEquals(System.getProperty("user.name"), round.getNimbusUser());
        Map<String, String> settings = round.getTopologies().get(0).getSettings();
        assertEquals(List.of("3", "50"), List.of(settings.get("topology.workers"), settings.get("topology.max.spout.pending")));
        assertEquals("2", settings.get(perWorker));
    }

    @Test
    void roundCarriesTheGraphAndRequestsButNoOtherSettings() throws InterruptedException {
        rig.conf.put("stormvane.strategy", "bat");
        rig.submit("t", 3, 2, Map.of("db.password", "hunter2", "topology.stormvane.list", List.of("a\"b", 1)), graph ->
            graph.setBolt("sink", new TestWordCounter()).globalGrouping("bolt").allGrouping("spout").setCPULoad(50).addResource("gpu", 1));
        rig.blacklist.add("n1");
        rig.prepare().round();
        Round round = optimizer.rounds.take();
        assertFalse(round.toString().contains("hunter2"));
        assertEquals("bat", round.getSettings().get("stormvane.strategy"));
        assertEquals(List.of(1, 2), round.getSupervisors().get(1).getPorts());
        assertTrue(round.getSupervisors().get(1).isBlacklisted());
        Topology topology = round.getTopologies().get(0);
        assertEquals(3, topology.getRequestedWorkers());
        assertEquals("[\"a\\u0022b\",1]", topology.getSettings().get("topology.stormvane.list"));
        Component sink = topology.getComponents().get(1);
        assertEquals(List.of(new Input("bolt", "default", Grouping.GLOBAL), new Input("spout", "default", Grouping.ALL)), sink.getInputs());
        assertEquals(50, sink.getRequest().getCpuPercent());
        assertEquals(1, sink.getRequest().getGeneric().get("gpu"));
        assertTrue(sink.getRequest().isDeclaredCpu());
        assertFalse(sink.getRequest().isDeclaredMemory());
    }

    @Test
    @Timeout(60)
    void hangingOptimizerIsLeftAtTheDeadlineAndItsLateReplyDropped() throws InterruptedException {
        Semaphore release = new Semaphore(0);
        optimizer.planner = round -> {
            release.acquireUninterruptibly();
            return new Plan().setDecisions(List.of(decision("t", worker("n1", 2, 1, 2))));
        };
        rig.conf.put("stormvane.timeout.ms", 2000);
        assertFallsBack("did not answer within stormvane.timeout.ms");
        assertTrue(optimizer.rounds.take().getWaitMillis() <= 1600);

        optimizer.answers(decision("t"));
        release.release();
        rig.round();
        assertEquals(Map.of("n0:1", Set.of(1, 2)), rig.workers("t"));
        assertTrue(optimizer.rounds.take().getNotes().get(0).getText().startsWith("The fallback placed 2 executors"));
        rig.assertStatus("t", "Fine. Placed by the fallback");
    }

    @Test
    void refusalReachesTheTopologysStatus() {
        optimizer.refusal = "the shim speaks bridge version 1";
        assertFallsBack("the optimizer refused the round: the shim speaks bridge version 1");
    }

    @Test
    void oversizedRoundIsNotSent() {
        optimizer.maxRequestBytes = 100;
        assertFallsBack("over the optimizer's limit of 100 bytes");
    }

    @Test
    void tokenThatOthersCanReadIsNotUsed() throws IOException {
        Files.setPosixFilePermissions(dir.resolve("bridge.token"), PosixFilePermissions.fromString("rw-r-----"));
        assertFallsBack("run chmod 600");
    }

    @Test
    void plainTextIsRefusedBeyondLoopback() {
        // The wildcard address is not a loopback one, yet could only ever reach this test's own server.
        rig.conf.compute("stormvane.optimizer.address", (key, address) -> address.toString().replace("127.0.0.1", "0.0.0.0"));
        assertFallsBack("needs stormvane.tls.cert.file");
        assertTrue(optimizer.rounds.isEmpty());
    }

    @Test
    void badAddressIsNamed() {
        rig.conf.put("stormvane.optimizer.address", 7626);
        assertFallsBack("\"7626\" is not HOST:PORT");
    }

    @Test
    void interruptedRoundLeavesNoFlag() {
        Thread.currentThread().interrupt();
        assertFallsBack("Placed by the fallback");
    }

    @Test
    void nothingEscapesEvenWithoutAPrepare() {
        rig.scheduler.prepare(null, null);
        rig.scheduler.schedule(null, null);
        rig.round();
        assertEquals(0, rig.unplaced("t"));
        assertEquals(Map.of(), rig.scheduler.config());
    }
}
