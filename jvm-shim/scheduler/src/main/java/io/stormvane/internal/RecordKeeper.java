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
import org.apache.storm.utils.Utils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads and writes the record for the rounds, on a thread of its own. The optimizer owns the content:
 * all that the shim reads of it, in any version, is the host of each of its drains.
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

    /** The hosts that get no new worker: the drained ones, or all while it is unknown which those are. */
    Predicate<String> closedHosts() {
        if (known == null) {
            return host -> true;
        }
        Set<Object> drained = new HashSet<>();
        try {
            Object drains = known.isEmpty() ? null : Utils.parseJson(known).get("drains");
            for (Object drain : drains == null ? List.of() : (List<?>) drains) {
                drained.add(((Map<?, ?>) drain).get("host"));
            }
        } catch (RuntimeException e) {
            LOG.warn("Stormvane: the record in ZooKeeper is damaged, so the fallback knows of no more drains: {}", e.toString());
        }
        return drained::contains;
    }

    /** Does not wait. */
    void close() {
        if (!thread.isShutdown()) {
            thread.execute(store::close);
            thread.shutdown();
        }
    }
}
