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
import java.util.function.LongSupplier;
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
    private final LongSupplier elections;
    private long writes;
    private Future<?> lastRead;
    /** Null until a read has ended, which may be between rounds. */
    private volatile Dated newest;
    /** What the present round goes by. */
    private Dated known;

    /** A reading, with the count of changes before it was asked for. */
    private static final class Dated {
        private final RecordStore.Reading reading;
        private final long changes;

        Dated(RecordStore.Reading reading, long changes) {
            this.reading = reading;
            this.changes = changes;
        }
    }

    RecordKeeper(RecordStore store, LongSupplier elections) {
        this.store = store;
        this.elections = elections;
    }

    /** Rises with whatever can change the record. */
    private long changes() {
        return elections.getAsLong() + writes;
    }

    /** Reads anew in each round, because the admin may delete the record. A slow store leaves the newest reading. */
    String read(Deadline deadline) throws NoPlanException {
        if (lastRead == null || lastRead.isDone()) {
            startRead();
        }
        try {
            lastRead.get(deadline.millisLeft(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException | InterruptedException e) {
            if (newest == null) {
                throw new NoPlanException("the record of drained hosts could not be read from ZooKeeper yet", e.getCause());
            }
            LOG.warn("Stormvane: cannot read the record from ZooKeeper, so this round goes by the last reading: {}", e.toString());
        }
        known = newest;
        return known.reading.content;
    }

    private void startRead() {
        long changes = changes();
        lastRead = thread.submit(() -> newest = new Dated(store.read(), changes));
    }

    /** Whether another leader, or a write of ours, may have changed the record since the round's reading. */
    boolean isStale() {
        return known.reading.writer == null || known.changes != changes();
    }

    /** Does not wait. The optimizer asks again until a round shows it the new content. Once rounds would, onStored runs. */
    void replace(String content, Runnable onStored) {
        if (isStale()) {
            return;
        }
        RecordStore.Writer writer = known.reading.writer;
        writes++;
        thread.execute(() -> {
            try {
                writer.write(content);
            } catch (Exception e) {
                LOG.error("Stormvane: cannot write the record to ZooKeeper", e);
            }
        });
        // A slow store then has until the next round to show the result.
        startRead();
        thread.execute(() -> {
            if (newest.reading.writer != null && newest.reading.content.equals(content)) {
                onStored.run();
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

    /** Takes the hosts that were released or drained off Storm's blacklist, for this round. They were not away for any fault. */
    void unblacklistExcused(Cluster cluster) {
        if (cluster.getBlacklistedHosts().isEmpty() && cluster.getGreyListedSupervisors().isEmpty()) {
            return;
        }
        Set<Object> pardoned = hostsIn("hosts", "pardoned");
        pardoned.addAll(hostsIn("returns", "pardoned"));
        pardoned.addAll(hostsIn("drains", null));
        cluster.setBlacklistedHosts(
            cluster.getBlacklistedHosts().stream().filter(host -> !pardoned.contains(host)).collect(Collectors.toSet()));
        cluster.setGreyListedSupervisors(
            cluster.getGreyListedSupervisors().stream().filter(id -> !pardoned.contains(cluster.getHost(id))).collect(Collectors.toSet()));
    }

    /** The host of each entry of a list that has the flag, if one is named. */
    private Set<Object> hostsIn(String list, String flag) {
        Set<Object> hosts = new HashSet<>();
        try {
            String content = known.reading.content;
            Object entries = content.isEmpty() ? null : Utils.parseJson(content).get(list);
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
