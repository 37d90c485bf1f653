package io.stormvane.internal.runtime.pressure;

import io.stormvane.internal.runtime.LoopThread;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.storm.cluster.ClusterStateContext;
import org.apache.storm.cluster.ClusterUtils;
import org.apache.storm.cluster.DaemonType;
import org.apache.storm.cluster.IStateStorage;
import org.apache.storm.utils.Utils;
import org.slf4j.LoggerFactory;

/**
 * Exchanges signals with other workers, as ephemeral nodes in Storm's ZooKeeper. They stand in the topology's folder under
 * /backpressure, which Storm 2 no longer uses, but still removes with the topology.
 */
final class SignalStore extends LoopThread {
    private static final String PREFIX = "/stormvane-";

    private final Map<String, Object> conf;
    private final String folder;
    private final Set<Integer> watched = ConcurrentHashMap.newKeySet();
    private final Set<String> changed = ConcurrentHashMap.newKeySet();
    private final Map<Integer, Signal> posted = new ConcurrentHashMap<>();
    private final Map<Integer, StoredSignal> heard = new ConcurrentHashMap<>();
    private final Semaphore news = new Semaphore(0);

    private final Map<Integer, Signal> written = new HashMap<>();
    private IStateStorage storage;
    private long renewalNanos = System.nanoTime();
    private int writes;
    private boolean troubled;

    SignalStore(Map<String, Object> conf, String topology) {
        super("signals");
        this.conf = conf;
        folder = ClusterUtils.backpressureStormRoot(topology);
    }

    void listenTo(Set<Integer> tasks) {
        watched.addAll(tasks);
    }

    void post(int task, Signal signal) {
        if (posted.put(task, signal) != signal) {
            news.release();
        }
    }

    /** Is by task. */
    Map<Integer, Signal> signals() {
        Map<Integer, Signal> signals = new HashMap<>();
        heard.forEach((task, notice) -> signals.put(task, notice.signalAt(System.nanoTime())));
        return signals;
    }

    @Override
    protected void step() throws Exception {
        if (storage == null) {
            storage = ClusterUtils.mkStateStorage(conf, conf, new ClusterStateContext(DaemonType.WORKER, conf));
            storage.register((type, path) -> {
                changed.add(path);
                news.release();
            });
        }
        if (news.tryAcquire(Math.max(0, renewalNanos - System.nanoTime()), TimeUnit.NANOSECONDS)) {
            news.drainPermits();
        }
        // Watches end with a session, so everything is looked at now and then.
        boolean renewing = System.nanoTime() - renewalNanos >= 0;
        if (renewing) {
            renewalNanos = System.nanoTime() + StoredSignal.RENEWAL_NANOS;
        }
        write(renewing);
        if (changed.remove(folder) || renewing) {
            list();
        }
        for (String path : Set.copyOf(changed)) {
            if (!path.equals(folder) && changed.remove(path)) {
                read(path);
            }
        }
        troubled = false;
    }

    private void write(boolean renewing) {
        posted.forEach((task, signal) -> {
            if (signal != written.getOrDefault(task, Signal.CLEAR) || renewing && signal != Signal.CLEAR) {
                storage.set_ephemeral_node(folder + PREFIX + task, StoredSignal.encode(signal, ++writes),
                    Utils.getWorkerACL(conf));
                written.put(task, signal);
            }
        });
    }

    private void list() {
        if (!watched.isEmpty() && storage.node_exists(folder, true)) {
            storage.get_children(folder, true).forEach(child -> changed.add(folder + "/" + child));
        }
    }

    private void read(String path) {
        String id = path.startsWith(folder + PREFIX) ? path.substring((folder + PREFIX).length()) : "";
        int task = id.matches("\\d{1,9}") ? Integer.parseInt(id) : -1;
        if (!watched.contains(task) || posted.containsKey(task)) {
            return;
        }
        byte[] content = storage.get_data(path, true);
        if (content == null) {
            heard.remove(task);
        } else {
            heard.merge(task, new StoredSignal(content, System.nanoTime()), StoredSignal::renewedBy);
        }
    }

    @Override
    protected void failed(Exception cause) {
        if (!troubled) {
            LoggerFactory.getLogger(SignalStore.class)
                .warn("Stormvane: signals do not cross workers while ZooKeeper cannot be used", cause);
        }
        troubled = true;
    }

    @Override
    protected void finish() {
        if (storage != null) {
            storage.close();
        }
    }
}
