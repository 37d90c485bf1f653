package io.stormvane;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.stormvane.internal.wire.Plan;
import io.stormvane.internal.wire.Round;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The record and the lead, against a real ZooKeeper. */
@Timeout(30)
class FailoverTest {
    private static final String FIRST = "{\"version\":4,\"actions\":1}";
    private static final String OURS = "{\"version\":4,\"actions\":2}";
    private static final String THEIRS = "{\"version\":4,\"actions\":3}";
    /** A round waits a quarter of its timeout for a read, which takes several requests. */
    private static final int TIMEOUT_MILLIS = 800;
    private static final int SLOW_MILLIS = 220;

    private Rig rig;
    private FakeOptimizer optimizer;
    private TestZooKeeper zooKeeper;

    @BeforeEach
    void start(@TempDir Path data, @TempDir Path zooKeeperData) throws Exception {
        rig = new Rig(data, 2, 2);
        rig.conf.put("stormvane.timeout.ms", TIMEOUT_MILLIS);
        optimizer = new FakeOptimizer(rig);
        zooKeeper = new TestZooKeeper(rig, zooKeeperData);
        zooKeeper.store(FIRST);
        zooKeeper.electOwn();
    }

    @AfterEach
    void stop() throws IOException {
        rig.close();
        optimizer.close();
        zooKeeper.close();
    }

    /** What the optimizer gets of the next round that reaches it. */
    private Round round() {
        optimizer.rounds.clear();
        while (optimizer.rounds.isEmpty() && !Thread.currentThread().isInterrupted()) {
            rig.round();
        }
        return optimizer.rounds.remove();
    }

    private void awaitFresh(String record, int periodMillis) throws InterruptedException {
        for (int i = 0; i < 20_000 / (periodMillis + 200); i++) {
            optimizer.rounds.clear();
            rig.round();
            Round round = optimizer.rounds.poll();
            if (round != null && !round.isRecordStale() && round.getRecord().equals(record)) {
                return;
            }
            Thread.sleep(periodMillis);
        }
        throw new AssertionError("no round had a fresh reading of " + record);
    }

    private void write(String record) {
        optimizer.planner = round -> round.getRecord().equals(record) ? new Plan() : new Plan().setRecord(record);
    }

    /** Returns once the shim has made its checks, and has sent a write that ZooKeeper has not seen. */
    private void freezeInWrite() throws InterruptedException {
        rig.prepare();
        awaitFresh(FIRST, 50);
        zooKeeper.hold = OURS;
        write(OURS);
        while (!zooKeeper.held.tryAcquire(300, TimeUnit.MILLISECONDS)) {
            rig.round();
        }
        optimizer.planner = round -> new Plan();
    }

    @Test
    void ordersGetThroughThoughEveryReadOutlastsItsRound() throws Exception {
        zooKeeper.delayMillis = SLOW_MILLIS;
        write(OURS);
        rig.prepare();
        awaitFresh(OURS, 2500);
    }

    @Test
    void nothingIsPlacedBeforeTheRecordWasRead() {
        zooKeeper.hold = "stormvane/state";
        rig.submit("running", 1, 1);
        rig.alreadyRuns("running", "n0", 1, 1);
        rig.submit("t", 1, 2);
        rig.prepare().round();
        assertTrue(optimizer.rounds.isEmpty());
        assertEquals(List.of(0, 2), List.of(rig.unplaced("running"), rig.unplaced("t")));
        rig.assertStatus("t", "the record of drained hosts could not be read");
    }

    @Test
    void readingFromAnEarlierLeadershipIsStale() throws Exception {
        rig.prepare();
        awaitFresh(FIRST, 50);
        zooKeeper.electOther();
        zooKeeper.store(THEIRS);
        zooKeeper.electOwn();
        zooKeeper.delayMillis = SLOW_MILLIS;
        Round round = round();
        assertEquals(FIRST, round.getRecord());
        assertTrue(round.isRecordStale());
        awaitFresh(THEIRS, 50);
    }

    @Test
    void readingIsStaleWhileOurWriteIsUnderWay() throws Exception {
        freezeInWrite();
        assertTrue(round().isRecordStale());
        zooKeeper.release.release();
        awaitFresh(OURS, 50);
    }

    @Test
    void readingIsStaleWhileAnotherLeads() throws Exception {
        zooKeeper.electOther();
        rig.prepare();
        assertTrue(round().isRecordStale());
    }

    @Test
    void frozenExLeaderCannotOverwriteItsSuccessorsRecord() throws Exception {
        freezeInWrite();
        zooKeeper.electOther();
        zooKeeper.store(THEIRS);
        assertLateWriteLeaves(THEIRS);
    }

    @Test
    void frozenExLeaderCannotChangeWhatItsSuccessorHasOnlyRead() throws Exception {
        freezeInWrite();
        zooKeeper.electOther();
        assertLateWriteLeaves(FIRST);
    }

    @Test
    void lateWriteLosesToOneFromAShimWithoutTheFence() throws Exception {
        freezeInWrite();
        zooKeeper.store(THEIRS);
        zooKeeper.release.release();
        awaitFresh(THEIRS, 50);
    }

    private void assertLateWriteLeaves(String record) throws Exception {
        // Not even a new leadership of the same Nimbus lets it in.
        zooKeeper.electOwn();
        zooKeeper.release.release();
        awaitFresh(record, 50);
        assertEquals(record, zooKeeper.record());
    }

    @Test
    void deletedRecordStartsAnew() throws Exception {
        rig.prepare();
        awaitFresh(FIRST, 50);
        zooKeeper.deleteRecord();
        awaitFresh("", 50);
        write(OURS);
        awaitFresh(OURS, 50);
        assertEquals(OURS, zooKeeper.record());
    }

    @Test
    void leaderThatRunsNoRoundDoesNotStandBy() throws Exception {
        rig.prepare();
        assertNull(optimizer.leaders.poll(3, TimeUnit.SECONDS));
    }

    @Test
    void lossOfTheLeadIsToldPromptly() throws Exception {
        rig.prepare();
        awaitFresh(FIRST, 50);
        optimizer.leaders.clear();
        zooKeeper.electOther();
        assertEquals(TestZooKeeper.OTHER, optimizer.leaders.poll(5, TimeUnit.SECONDS));
    }

    @Test
    void callThatHangsDoesNotEndTheTelling() throws Exception {
        zooKeeper.electOther();
        optimizer.greeting.lock();
        rig.prepare();
        Rig.await(() -> optimizer.greeting.getQueueLength() > 1);
        optimizer.greeting.unlock();
        assertEquals(TestZooKeeper.OTHER, optimizer.leaders.poll(5, TimeUnit.SECONDS));
    }

    @Test
    void leaderIsNotToldIfOursTookOverMeanwhile() throws Exception {
        zooKeeper.electOther();
        optimizer.greeting.lock();
        rig.prepare();
        Rig.await(optimizer.greeting::hasQueuedThreads);
        zooKeeper.electOwn();
        optimizer.greeting.unlock();
        assertNull(optimizer.leaders.poll(2, TimeUnit.SECONDS));
    }
}
