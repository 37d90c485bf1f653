package io.stormvane.internal;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.utils.Utils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads and writes the record for the rounds, on a thread of its own. The optimizer owns the content:
 * all that the shim reads of it, in any version, is which hosts are drained, closed or pardoned.
 */
final class RecordKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(RecordKeeper.class);

    private final RecordStore store;
    private final ExecutorService thread = Daemons.executor("stormvane-record");
    private Future<String> reading;
    /** Null until a round has read the record. */
    private String known;

    RecordKeeper(RecordStore store) {
        this.store = store;
    }

    /** Reads anew in each round, because another Nimbus may have led since the last. A slow store leaves the last reading in force. */
    String read(Deadline deadline) throws NoPlanException {
        if (reading == null || reading.isDone()) {
            reading = thread.submit(store::read);
        }
        try {
            known = reading.get(deadline.millisLeft(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException | InterruptedException e) {
            if (known == null) {
                throw new NoPlanException("the record of drained hosts could not be read from ZooKeeper yet", e.getCause());
            }
            LOG.warn("Stormvane: cannot read the record from ZooKeeper, so this round goes by the last reading: {}", e.toString());
        }
        return known;
    }

    /** Does not wait. The optimizer asks again until a round shows it the new content. */
    void replace(String old, String content) {
        if (!reading.isDone()) {
            return;
        }
        thread.execute(() -> {
            try {
                if (store.read().equals(old)) {
                    store.write(content);
                }
            } catch (RuntimeException e) {
                LOG.error("Stormvane: cannot write the record to ZooKeeper", e);
            }
        });
    }

    /** The hosts that get no new worker: those that are drained or being released, or all while it is unknown which those are. */
    Predicate<String> closedHosts() {
        if (known == null) {
            return host -> true;
        }
        Set<Object> closed = hostsIn("drains", null);
        closed.addAll(hostsIn("hosts", "closed"));
        return closed::contains;
    }

    /** Takes the hosts that Stormvane itself released off Storm's blacklist, for this round. They were not away for any fault. */
    void pardon(Cluster cluster) {
        if (cluster.getBlacklistedHosts().isEmpty() && cluster.getGreyListedSupervisors().isEmpty()) {
            return;
        }
        Set<Object> pardoned = hostsIn("hosts", "pardoned");
        cluster.setBlacklistedHosts(
            cluster.getBlacklistedHosts().stream().filter(host -> !pardoned.contains(host)).collect(Collectors.toSet()));
        cluster.setGreyListedSupervisors(
            cluster.getGreyListedSupervisors().stream().filter(id -> !pardoned.contains(cluster.getHost(id))).collect(Collectors.toSet()));
    }

    /** The host of each entry of a list that has the flag, if one is named. */
    private Set<Object> hostsIn(String list, String flag) {
        Set<Object> hosts = new HashSet<>();
        try {
            Object entries = known.isEmpty() ? null : Utils.parseJson(known).get(list);
            for (Object entry : entries == null ? List.of() : (List<?>) entries) {
                if (flag == null || Boolean.TRUE.equals(((Map<?, ?>) entry).get(flag))) {
                    hosts.add(((Map<?, ?>) entry).get("host"));
                }
            }
        } catch (RuntimeException e) {
            LOG.warn("Stormvane: the record in ZooKeeper is damaged, so the shim knows of no more {}: {}", list, e.toString());
        }
        return hosts;
    }

    /** Does not wait. */
    void close() {
        if (!thread.isShutdown()) {
            thread.execute(store::close);
            thread.shutdown();
        }
    }
}
