package io.stormvane.internal.runtime.persist;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.storm.serialization.KryoValuesDeserializer;

/** Takes over the queues of tasks that have ended, one at a time, and counts what Memcached has lost of them. */
final class Adopter {
    private final Backlog backlog;
    private final KryoValuesDeserializer deserializer;
    private final Losses losses;
    /** Null while there is none. */
    private String orphan;

    /** Makes what is in the backlog safe, so that the orphan's copy can go. */
    interface Keeper {
        boolean keepAll() throws IOException;
    }

    Adopter(Backlog backlog, KryoValuesDeserializer deserializer, Losses losses) {
        this.backlog = backlog;
        this.deserializer = deserializer;
        this.losses = losses;
    }

    /** Adding a lease both shows that the old one has lapsed, and keeps other tasks off. */
    void look(JournalKeys keys, Set<String> others) throws IOException {
        if (orphan != null && others.contains(orphan)) {
            keys.cache.store("set", keys.leaseKey(orphan), JournalKeys.LEASE_SECS, "", null);
            return;
        }
        orphan = null;
        Set<String> leased = keys.cache.get(others.stream().map(keys::leaseKey).collect(Collectors.toList())).keySet();
        for (String queue : others) {
            if (!leased.contains(keys.leaseKey(queue))
                && keys.cache.store("add", keys.leaseKey(queue), JournalKeys.LEASE_SECS, "", null)) {
                orphan = queue;
                return;
            }
        }
    }

    void adoptSome(JournalKeys keys, Keeper keeper) throws IOException {
        if (orphan == null) {
            return;
        }
        long[] range = keys.range(orphan);
        if (range == null) {
            losses.suspect("a worker has ended, and Memcached has evicted the record of what it had not stored");
        }
        if (range == null || range[0] + take(keys, range, keeper) >= range[1]) {
            keys.unregister(orphan);
            orphan = null;
        }
    }

    /** Returns by how many results the orphan's range has shrunk. */
    private int take(JournalKeys keys, long[] range, Keeper keeper) throws IOException {
        List<String> batch = LongStream.range(range[0], Math.min(range[1], range[0] + Backlog.RESERVE))
            .mapToObj(number -> keys.resultKey(orphan, number)).collect(Collectors.toList());
        Map<String, Memcached.Item> items = keys.cache.get(batch);
        int taken = 0;
        int missing = 0;
        for (; taken < batch.size(); taken++) {
            List<Object> values = read(items.get(batch.get(taken)));
            if (values == null) {
                missing++;
            } else if (!backlog.adopt(new Result(values, List.of()))) {
                break;
            }
        }
        if (taken == 0 || !keeper.keepAll() || !keys.setRange(orphan, range[0] + taken, range[1])) {
            return 0;
        }
        keys.deleteResults(orphan, range[0], range[0] + taken);
        if (missing > 0) {
            losses.count(missing, "their worker has ended, and Memcached no longer has them in a form that can be read");
        }
        return taken;
    }

    private List<Object> read(Memcached.Item item) {
        try {
            return item == null ? null : deserializer.deserialize(item.value);
        } catch (RuntimeException e) {
            return null;
        }
    }
}
