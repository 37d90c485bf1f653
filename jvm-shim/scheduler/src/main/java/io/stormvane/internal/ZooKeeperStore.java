package io.stormvane.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import org.apache.storm.cluster.ClusterStateContext;
import org.apache.storm.cluster.ClusterUtils;
import org.apache.storm.cluster.DaemonType;
import org.apache.storm.cluster.IStateStorage;
import org.apache.storm.nimbus.NimbusInfo;

/** Keeps the record under Storm's root in ZooKeeper, with Nimbus's own access rules. It connects on first use. */
final class ZooKeeperStore implements RecordStore {
    private static final String PATH = "/stormvane/state";
    private static final String LEADER_QUEUE = "/leader-lock";

    private final Map<String, Object> conf;
    private ClusterStateContext context;
    private IStateStorage storage;
    /** This Nimbus, as it names itself in the queue. */
    private String self;
    private boolean closed;

    ZooKeeperStore(Map<String, Object> conf) {
        this.conf = conf;
    }

    private synchronized IStateStorage storage() {
        if (closed) {
            throw new IllegalStateException("Nimbus is shutting down");
        }
        if (storage == null) {
            try {
                self = NimbusInfo.fromConf(conf).toHostPortString();
                context = new ClusterStateContext(DaemonType.NIMBUS, conf);
                storage = ClusterUtils.mkStateStorage(conf, conf, context);
            } catch (Exception e) {
                throw new IllegalStateException("cannot connect to ZooKeeper: " + e, e);
            }
        }
        return storage;
    }

    @Override
    public String read() {
        // A server of the ensemble may lag behind what the last leader wrote.
        storage().sync_path("/");
        byte[] content = storage().get_data(PATH, false);
        return content == null ? "" : new String(content, UTF_8);
    }

    @Override
    public void write(String content) {
        // A Nimbus that was frozen can finish a round after it has lost the lead.
        Optional<String> leader = leader();
        if (leader.isPresent() && !leader.get().equals(self)) {
            throw new IllegalStateException("the leader is " + leader.get() + ", and this Nimbus is " + self);
        }
        storage().set_data(PATH, content.getBytes(UTF_8), context.getDefaultZkAcls());
    }

    @Override
    public Optional<String> leader() {
        // Each Nimbus queues under a name that ends with its place in line, and holds its address.
        return storage().get_children(LEADER_QUEUE, false).stream()
            .min(Comparator.comparing(name -> name.substring(name.lastIndexOf('-') + 1)))
            .map(first -> storage().get_data(LEADER_QUEUE + "/" + first, false)).map(address -> new String(address, UTF_8));
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (storage != null) {
            storage.close();
        }
    }
}
