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
    void look(Shelf shelf, Set<String> others) throws IOException {
        if (orphan != null && others.contains(orphan)) {
            shelf.cache.store("set", shelf.leaseKey(orphan), Shelf.LEASE_SECS, "", null);
            return;
        }
        orphan = null;
        Set<String> leased = shelf.cache.get(others.stream().map(shelf::leaseKey).collect(Collectors.toList())).keySet();
        for (String queue : others) {
            if (!leased.contains(shelf.leaseKey(queue)) && shelf.cache.store("add", shelf.leaseKey(queue), Shelf.LEASE_SECS, "", null)) {
                orphan = queue;
                return;
            }
        }
    }

    void adoptSome(Shelf shelf, Keeper keeper) throws IOException {
        if (orphan == null) {
            return;
        }
        long[] range = shelf.range(orphan);
        if (range == null) {
            losses.suspect("a worker has ended, and Memcached has evicted the record of what it had not stored");
        }
        if (range == null || range[0] + take(shelf, range, keeper) >= range[1]) {
            shelf.strikeOff(orphan);
            orphan = null;
        }
    }

    /** Returns by how many results the orphan's range has shrunk. */
    private int take(Shelf shelf, long[] range, Keeper keeper) throws IOException {
        List<String> keys = LongStream.range(range[0], Math.min(range[1], range[0] + Backlog.RESERVE))
            .mapToObj(number -> shelf.resultKey(orphan, number)).collect(Collectors.toList());
        Map<String, Memcached.Item> items = shelf.cache.get(keys);
        int taken = 0;
        int missing = 0;
        for (; taken < keys.size(); taken++) {
            List<Object> values = read(items.get(keys.get(taken)));
            if (values == null) {
                missing++;
            } else if (!backlog.adopt(new Result(values, List.of()))) {
                break;
            }
        }
        if (taken == 0 || !keeper.keepAll() || !shelf.setRange(orphan, range[0] + taken, range[1])) {
            return 0;
        }
        shelf.deleteResults(orphan, range[0], range[0] + taken);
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
