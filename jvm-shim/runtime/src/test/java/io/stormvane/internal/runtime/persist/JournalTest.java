package io.stormvane.internal.runtime.persist;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.abort;

import io.stormvane.internal.runtime.Rig;
import io.stormvane.internal.runtime.WrapperGauge;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Runs a real Memcached. */
class JournalTest {
    private final List<Shop> shops = new ArrayList<>();
    private Process server;
    private int port;

    private void startServer() throws IOException {
        try (ServerSocket free = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        try {
            server = new ProcessBuilder("memcached", "-l", "127.0.0.1", "-p", "" + port, "-u", System.getProperty("user.name")).start();
        } catch (IOException e) {
            System.out.println("Skipped: memcached is not installed.");
            abort("memcached is not installed");
        }
        Rig.await("Memcached", () -> {
            try (Memcached cache = Memcached.connect("127.0.0.1", port)) {
                return !cache.statistics().isEmpty();
            } catch (IOException e) {
                return false;
            }
        });
    }

    @AfterEach
    void stop() {
        shops.forEach(shop -> shop.bolt.cleanup());
        if (server != null) {
            server.destroyForcibly();
        }
    }

    private Shop open() {
        shops.add(new Shop(settings -> settings.flushAt(10, Duration.ofMillis(5)).memcached("127.0.0.1:" + port, "shop")));
        return shops.get(shops.size() - 1);
    }

    /** Has acked its results, of which the store has none. */
    private Shop stranded(int results) {
        Shop shop = open();
        shop.down = true;
        shop.sell(0, results);
        Rig.await("acks", () -> shop.witness.acked.size() == results);
        return shop;
    }

    @Test
    void anotherTaskStoresWhatOutlivesOneAndCountsWhatWasEvicted() throws IOException {
        startServer();
        stranded(1200).bolt.cleanup();
        try (Memcached cache = Memcached.connect("127.0.0.1", port)) {
            JournalKeys keys = new JournalKeys(cache, "shop.b");
            keys.deleteResults(keys.queues().iterator().next(), 0, 7);
            cache.statistics();
            Shop heir = open();
            Rig.await("the adoption", () -> heir.stored.size() == 1193 && heir.rig.figure(2, WrapperGauge.LOST) == 7);
            assertEquals(Rig.numbers(7, 1200), heir.stored);
            assertEquals(0, heir.rig.figure(2, WrapperGauge.LOSS_ALARMS));
            heir.bolt.cleanup();
            Rig.await("an empty index", () -> index(keys).isEmpty());
        }
    }

    private static Set<String> index(JournalKeys keys) {
        try {
            return keys.queues();
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    @Test
    void aRestartIsNoticedAndALivingTaskLosesNothingByIt() throws IOException, InterruptedException {
        startServer();
        Shop shop = stranded(50);
        server.destroyForcibly().waitFor();
        shop.sell(50, 60);
        Rig.await("the fault", () -> shop.witness.errors.stream().anyMatch(error -> error.contains("acks wait for the store")));
        assertEquals(50, shop.witness.acked.size());
        startServer();
        Rig.await("the copy", () -> shop.witness.acked.size() == 60
            && shop.rig.figure(2, WrapperGauge.LOSS_ALARMS) == 1);
        shop.bolt.cleanup();
        Shop heir = open();
        Rig.await("the adoption", () -> Rig.distinct(heir.stored).equals(Rig.numbers(0, 60)));
    }

    @Test
    void anyAnswerGivesAResultOrAnIoError() {
        byte[] good = "VALUE k 0 3 17\r\nabc\r\nEND\r\nSTORED\r\nSTAT time 12\r\nSTAT version 1.6\r\nEND\r\n".getBytes(US_ASCII);
        Random random = new Random(1);
        int refused = 0;
        for (int i = 0; i < 5000; i++) {
            byte[] bent = good.clone();
            for (int n = i % 4; n > 0; n--) {
                bent[random.nextInt(bent.length)] = i % 2 == 0 ? (byte) random.nextInt() : good[random.nextInt(good.length)];
            }
            try (Memcached cache = new Memcached(new ByteArrayInputStream(bent), OutputStream.nullOutputStream())) {
                cache.get("k");
                cache.stored();
                cache.statistics();
            } catch (IOException e) {
                assertTrue(i % 4 > 0, "it refused a sound answer");
                refused++;
            }
        }
        assertTrue(refused > 1000);
    }
}
