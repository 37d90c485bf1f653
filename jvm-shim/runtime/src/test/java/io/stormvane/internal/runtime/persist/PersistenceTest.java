package io.stormvane.internal.runtime.persist;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.stormvane.internal.runtime.Rig;
import io.stormvane.internal.runtime.WrapperGauge;
import io.stormvane.runtime.DelayedPersistence;
import io.stormvane.runtime.JdbcStore;
import io.stormvane.runtime.RejectedException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.storm.tuple.Tuple;
import org.junit.jupiter.api.Test;

class PersistenceTest {
    @Test
    void aQueueIsFlushedByLengthOrByAgeAndAtTheEnd() {
        Shop byLength = new Shop(settings -> settings.flushAt(10, Duration.ofHours(1)));
        byLength.sell(0, 25);
        Rig.await("two batches", () -> byLength.witness.acked.size() == 20);
        assertEquals(List.of(10, 10), byLength.batches);
        byLength.bolt.cleanup();
        Rig.await("the rest", () -> byLength.stored.equals(Rig.numbers(0, 25)));

        Shop byAge = new Shop(settings -> settings.flushAt(10, Duration.ofMillis(20)));
        byAge.sell(0, 3);
        Rig.await("three results", () -> byAge.witness.acked.size() == 3);
        byAge.bolt.cleanup();
    }

    @Test
    void whileTheStoreIsDownNothingIsAckedAndTheBoltWaits() throws InterruptedException {
        Shop shop = new Shop(settings -> settings.flushAt(10, Duration.ofMillis(5)).capacity(30));
        shop.down = true;
        Thread executor = new Thread(() -> shop.sell(0, 100));
        executor.start();
        Rig.await("retries", () -> shop.rig.figure(2, WrapperGauge.STORE_FAILURES) > 1
            && shop.rig.figure(2, WrapperGauge.STORE_WAIT_MS) > 0);
        assertEquals(30, shop.rig.figure(2, WrapperGauge.UNSTORED));
        assertEquals(List.of(), new ArrayList<>(shop.witness.acked));
        assertEquals(1, shop.witness.errors.size());
        shop.down = false;
        executor.join();
        Rig.await("all acks", () -> shop.witness.acked.size() == 100);
        assertEquals(Rig.numbers(0, 100), shop.stored);
        shop.bolt.cleanup();
    }

    @Test
    void aRejectedResultFailsOnlyItsOwnTuple() {
        Shop shop = new Shop(settings -> settings.flushAt(21, Duration.ofHours(1)));
        shop.sell(0, 13);
        shop.sell(-1, 0);
        shop.sell(13, 20);
        Rig.await("every outcome", () -> shop.witness.acked.size() + shop.witness.failed.size() == 21);
        assertEquals(List.of(-1L), new ArrayList<>(shop.witness.failed));
        String shown = String.join("", shop.witness.errors);
        assertTrue(shown.contains("RejectedException") && !shown.contains("negative"), shown);
        assertEquals(Rig.numbers(0, 20), shop.stored);
        shop.bolt.cleanup();
    }

    @Test
    void anInputWaitsForAllItsResultsAndForTheBolt() {
        Rig.Witness witness = new Rig.Witness();
        PendingAcks acks = new PendingAcks(witness);
        Tuple one = new Rig().tuple(1);
        Tuple two = new Rig().tuple(2);
        Result first = acks.hold(List.of(one, two), List.of());
        Result second = acks.hold(List.of(one), List.of());
        acks.ack(one);
        acks.settle(first, true);
        acks.settle(first, true);
        assertTrue(witness.acked.isEmpty());
        acks.settle(second, true);
        acks.ack(two);
        assertEquals(List.of(1L, 2L), new ArrayList<>(witness.acked));
    }

    @Test
    void jdbcWritesABatchWholeOrNotAtAllAndTellsBadDataFromTrouble() throws Exception {
        String url = "jdbc:h2:mem:store";
        JdbcStore store = new JdbcStore(url, "MERGE INTO t KEY (id) VALUES (?, ?)");
        try (Connection connection = DriverManager.getConnection(url); Statement statement = connection.createStatement()) {
            assertThrows(SQLException.class, () -> store.write(List.of(List.of(1, "no table yet"))));
            statement.execute("CREATE TABLE t (id INT PRIMARY KEY, word VARCHAR(5))");
            assertThrows(RejectedException.class, () -> store.write(List.of(List.of(7, "fits"), List.of(8, "too long"))));
            store.write(List.of(List.of(1, "a"), List.of(2, "b"), List.of(1, "c")));
            store.close();
            ResultSet rows = statement.executeQuery("SELECT LISTAGG(word) WITHIN GROUP (ORDER BY id) FROM t");
            assertTrue(rows.next());
            assertEquals("c,b", rows.getString(1));
        }
    }

    @Test
    void noErrorRepeatsTheStoresUrl() {
        JdbcStore store = new JdbcStore("jdbc:none://db?password=hunter2", "x");
        SQLException error = assertThrows(SQLException.class, () -> store.write(List.of()));
        assertEquals("No suitable driver found for the store's URL", error.getMessage());
    }

    @Test
    void badSettingsAreNamedWhileTheTopologyIsBuilt() {
        JdbcStore store = new JdbcStore("jdbc:x", "x");
        assertTrue(assertThrows(IllegalArgumentException.class, () -> new DelayedPersistence(store).stream("rows").bolt(new Rig.Echo()))
            .getMessage().contains("It declares [default]"));
        assertThrows(IllegalArgumentException.class, () -> new DelayedPersistence(store).capacity(10).bolt(new Rig.Echo()));
        assertThrows(IllegalArgumentException.class, () -> new DelayedPersistence(store).memcached("cache", "shop"));
    }
}
