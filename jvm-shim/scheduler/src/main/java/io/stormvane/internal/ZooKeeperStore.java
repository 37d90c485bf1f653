package io.stormvane.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.storm.Config;
import org.apache.storm.callback.DefaultWatcherCallBack;
import org.apache.storm.cluster.DaemonType;
import org.apache.storm.nimbus.NimbusInfo;
import org.apache.storm.shade.org.apache.curator.framework.CuratorFramework;
import org.apache.storm.shade.org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.storm.shade.org.apache.curator.framework.api.transaction.TransactionOp;
import org.apache.storm.shade.org.apache.zookeeper.KeeperException;
import org.apache.storm.shade.org.apache.zookeeper.data.ACL;
import org.apache.storm.shade.org.apache.zookeeper.data.Stat;
import org.apache.storm.utils.ObjectReader;
import org.apache.storm.zookeeper.ClientZookeeper;

/**
 * Keeps the record under Storm's root in ZooKeeper, with Nimbus's own access rules. It connects on first use,
 * as Nimbus does for its election, because Storm's state storage has no transactions.
 */
final class ZooKeeperStore implements RecordStore {
    private static final String PARENT = "/stormvane";
    private static final String PATH = PARENT + "/state";
    private static final String LEADER_QUEUE = "/leader-lock";

    private final Map<String, Object> conf;
    private CuratorFramework client;
    /** This Nimbus, as it names itself in the queue. */
    private String self;
    private boolean closed;

    ZooKeeperStore(Map<String, Object> conf) {
        this.conf = conf;
    }

    private synchronized CuratorFramework client() {
        if (closed) {
            throw new IllegalStateException("Nimbus is shutting down");
        }
        if (client == null) {
            self = NimbusInfo.fromConf(conf).toHostPortString();
            client = ClientZookeeper.mkClient(conf, ObjectReader.getStrings(conf.get(Config.STORM_ZOOKEEPER_SERVERS)),
                conf.get(Config.STORM_ZOOKEEPER_PORT), (String) conf.get(Config.STORM_ZOOKEEPER_ROOT),
                new DefaultWatcherCallBack(), conf, DaemonType.NIMBUS);
        }
        return client;
    }

    @Override
    public Reading read() throws Exception {
        // The lead comes first: from then on, no earlier leader's write can land.
        Optional<String> lock = leadersLock();
        boolean leading = lock.isPresent() && text(lock.get(), new Stat()).equals(Optional.of(self));
        Stat stat = new Stat();
        Optional<String> content = text(PATH, stat);
        Stat old = content.isPresent() ? stat : null;
        return new Reading(content.orElse(""), leading ? next -> write(next, old, lock.get()) : null);
    }

    /** ZooKeeper checks the lock in the same transaction, so it does not matter for how long this process freezes. */
    private void write(String content, Stat old, String lock) throws Exception {
        TransactionOp op = client().transactionOp();
        CuratorOp change;
        if (old == null) {
            List<ACL> acls = DaemonType.NIMBUS.getDefaultZkAcls(conf);
            ClientZookeeper.mkdirs(client(), PARENT, acls);
            change = op.create().withACL(acls).forPath(PATH, content.getBytes(UTF_8));
        } else {
            change = op.setData().withVersion(old.getVersion()).forPath(PATH, content.getBytes(UTF_8));
        }
        client().transaction().forOperations(op.check().forPath(lock), change);
    }

    @Override
    public Optional<String> otherLeader() throws Exception {
        Optional<String> lock = leadersLock();
        return lock.isEmpty() ? lock : text(lock.get(), new Stat()).filter(name -> !name.equals(self));
    }

    /** Each Nimbus queues with a node that holds its name, and ends with its place in line. The first one leads. */
    private Optional<String> leadersLock() throws Exception {
        // A server of the ensemble may lag behind.
        client().sync().forPath(LEADER_QUEUE);
        return client().getChildren().forPath(LEADER_QUEUE).stream()
            .min(Comparator.comparing(name -> name.substring(name.lastIndexOf('-') + 1)))
            .map(first -> LEADER_QUEUE + "/" + first);
    }

    private Optional<String> text(String path, Stat stat) throws Exception {
        try {
            byte[] data = client().getData().storingStatIn(stat).forPath(path);
            return Optional.of(data == null ? "" : new String(data, UTF_8));
        } catch (KeeperException.NoNodeException e) {
            return Optional.empty();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (client != null) {
            client.close();
        }
    }
}
