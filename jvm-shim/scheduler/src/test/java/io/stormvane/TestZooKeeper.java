package io.stormvane;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import org.apache.storm.nimbus.NimbusInfo;
import org.apache.storm.shade.org.apache.curator.framework.CuratorFramework;
import org.apache.storm.shade.org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.storm.shade.org.apache.zookeeper.server.NIOServerCnxnFactory;
import org.apache.storm.shade.org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.storm.utils.CuratorUtils;

/** A real ZooKeeper with Storm's election. The shim reaches it through a relay that can slow or hold its requests. */
final class TestZooKeeper implements AutoCloseable {
    static final String OTHER = "other:6627";
    private static final String RECORD = "/storm/stormvane/state";

    /** How long each request of the shim takes. */
    volatile int delayMillis;
    /** The next request that contains this text waits for {@link #release}, as if its sender had frozen. */
    volatile String hold;
    final Semaphore held = new Semaphore(0);
    final Semaphore release = new Semaphore(0);

    private final InetAddress loopback = InetAddress.getLoopbackAddress();
    private final NIOServerCnxnFactory server = new NIOServerCnxnFactory();
    private final ServerSocket relay = new ServerSocket(0, 10, loopback);
    private final Rig rig;
    private final CuratorFramework client;
    private LeaderLatch leader;

    TestZooKeeper(Rig rig, Path dir) throws IOException, InterruptedException {
        this.rig = rig;
        server.configure(new InetSocketAddress(loopback, 0), 0);
        server.startup(new ZooKeeperServer(dir.toFile(), dir.toFile(), 2000));
        List<String> hosts = List.of(loopback.getHostAddress());
        rig.conf.putAll(Map.of("stormvane.record.enabled", true, "storm.local.hostname", loopback.getHostAddress(),
            "storm.zookeeper.servers", hosts, "storm.zookeeper.port", relay.getLocalPort()));
        client = CuratorUtils.newCurator(rig.conf, hosts, server.getLocalPort(), "", null);
        client.start();
        inBackground(this::accept);
    }

    private Void accept() throws IOException {
        while (true) {
            Socket shim = relay.accept();
            Socket zooKeeper = new Socket(loopback, server.getLocalPort());
            inBackground(() -> zooKeeper.getInputStream().transferTo(shim.getOutputStream()));
            inBackground(() -> forward(shim, zooKeeper));
        }
    }

    private Void forward(Socket from, Socket to) throws IOException, InterruptedException {
        try (from; to) {
            byte[] buffer = new byte[1 << 16];
            for (int n = from.getInputStream().read(buffer); n > 0; n = from.getInputStream().read(buffer)) {
                String text = hold;
                if (text != null && new String(buffer, 0, n, ISO_8859_1).contains(text)) {
                    hold = null;
                    held.release();
                    release.acquire();
                }
                Thread.sleep(delayMillis);
                to.getOutputStream().write(buffer, 0, n);
            }
        }
        return null;
    }

    private static void inBackground(Callable<?> work) {
        Thread thread = new Thread(() -> {
            try {
                work.call();
            } catch (Exception e) {
                // One side hung up, or the test is over.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    /** Makes the rig's Nimbus the leader, which counts that as Nimbus does. */
    void electOwn() throws Exception {
        elect(NimbusInfo.fromConf(rig.conf).toHostPortString());
        rig.registry.registerMeter("nimbus:num-gained-leadership").mark();
    }

    /** The rig's Nimbus does not notice. */
    void electOther() throws Exception {
        elect(OTHER);
    }

    private void elect(String id) throws Exception {
        if (leader != null) {
            leader.close();
        }
        leader = new LeaderLatch(client, "/storm/leader-lock", id);
        leader.start();
        leader.await();
    }

    String record() throws Exception {
        return new String(client.getData().forPath(RECORD), UTF_8);
    }

    /** Writes as the first release does. */
    void store(String record) throws Exception {
        client.create().orSetData().creatingParentsIfNeeded().forPath(RECORD, record.getBytes(UTF_8));
    }

    void deleteRecord() throws Exception {
        client.delete().forPath(RECORD);
    }

    @Override
    public void close() throws IOException {
        release.release();
        client.close();
        relay.close();
        server.shutdown();
    }
}
