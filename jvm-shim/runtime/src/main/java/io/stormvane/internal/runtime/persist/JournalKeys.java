package io.stormvane.internal.runtime.persist;

import java.io.IOException;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The keys of one bolt in Memcached. An index lists its queues, each of which has a random id. A queue has a key
 * for each result, a range that says which of those are not stored yet, and a lease that lapses when its task ends.
 */
final class JournalKeys {
    static final int KEEP_SECS = 7 * 24 * 60 * 60;
    static final int LEASE_SECS = 5;

    /** The figure is the format's version. */
    private static final String PREFIX = "stormvane:1:";

    final Memcached cache;
    private final String index;

    JournalKeys(Memcached cache, String bolt) {
        this.cache = cache;
        index = PREFIX + bolt;
    }

    String resultKey(String queue, long number) {
        return index + ":" + queue + ":" + number;
    }

    String leaseKey(String queue) {
        return index + ":" + queue + ":lease";
    }

    private String rangeKey(String queue) {
        return index + ":" + queue + ":range";
    }

    /** The end is one past the last. */
    boolean setRange(String queue, long first, long end) throws IOException {
        return cache.store("set", rangeKey(queue), KEEP_SECS, first + " " + end, null);
    }

    /** Is null if Memcached no longer has it. */
    long[] range(String queue) throws IOException {
        Memcached.Item item = cache.get(rangeKey(queue));
        boolean readable = item != null && item.text().matches("\\d{1,18} \\d{1,18}");
        return readable ? Arrays.stream(item.text().split(" ")).mapToLong(Long::parseLong).toArray() : null;
    }

    void deleteResults(String queue, long first, long end) throws IOException {
        for (long number = first; number < end; number++) {
            cache.delete(resultKey(queue, number));
        }
    }

    /** Is null if there is no index. */
    Set<String> queues() throws IOException {
        return parse(cache.get(index));
    }

    private static Set<String> parse(Memcached.Item item) {
        return item == null ? null : Arrays.stream(item.text().split(" ")).filter(id -> id.matches("[0-9a-f]{1,16}"))
            .collect(Collectors.toCollection(TreeSet::new));
    }

    void register(String queue) throws IOException {
        changeIndex(queue, true);
    }

    void unregister(String queue) throws IOException {
        changeIndex(queue, false);
        cache.delete(rangeKey(queue));
    }

    private void changeIndex(String queue, boolean listed) throws IOException {
        final int mostTries = 100;
        for (int i = 0; i < mostTries; i++) {
            Memcached.Item item = cache.get(index);
            Set<String> queues = item == null ? new TreeSet<>() : parse(item);
            queues.remove(queue);
            if (listed) {
                queues.add(queue);
            }
            if (cache.store(item == null ? "add" : "cas", index, 0, String.join(" ", queues),
                item == null ? null : item.token)) {
                return;
            }
        }
        throw new IOException("Memcached does not take " + index + ": is it full, or started with CAS disabled?");
    }
}
