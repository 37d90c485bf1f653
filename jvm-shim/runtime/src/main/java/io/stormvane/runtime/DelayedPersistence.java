package io.stormvane.runtime;

import io.stormvane.internal.runtime.Require;
import io.stormvane.internal.runtime.persist.JournalSettings;
import io.stormvane.internal.runtime.persist.PersistingBolt;
import io.stormvane.internal.runtime.persist.QueueSettings;
import java.time.Duration;
import java.util.Objects;
import org.apache.storm.topology.BasicBoltExecutor;
import org.apache.storm.topology.IBasicBolt;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.utils.Utils;

/**
 * Delayed persistence: what a bolt emits on one stream goes into a bounded queue, which a thread of its own writes to a store in batches.
 * The tuples that a result is anchored to are acked only once it is safe.
 */
public final class DelayedPersistence {
    private final Store store;
    private String stream = Utils.DEFAULT_STREAM_ID;
    private int length = 500;
    private Duration age = Duration.ofMillis(100);
    private int capacity = 10_000;
    private JournalSettings journal;

    /** Takes the store, of which each task gets a copy. */
    public DelayedPersistence(Store store) {
        this.store = Objects.requireNonNull(store, "the store is null");
    }

    /** Sets the stream that has the results. */
    public DelayedPersistence stream(String id) {
        stream = Require.text("the stream", id);
        return this;
    }

    /** Has the queue flushed once it holds so many results, or its oldest has that age. */
    public DelayedPersistence flushAt(int results, Duration oldest) {
        length = Require.positive("the length", results);
        age = Require.positive("the age", oldest);
        return this;
    }

    /** Sets how many results a task's queue holds. While it is full, the bolt waits. */
    public DelayedPersistence capacity(int results) {
        capacity = Require.positive("the capacity", results);
        return this;
    }

    /**
     * Keeps a copy of the queue in the Memcached at HOST:PORT, and counts a result as safe once it is there. If its worker ends,
     * another task of this bolt, in any topology that gives the same name, stores it. It is lost if Memcached loses it too.
     */
    public DelayedPersistence memcached(String address, String name) {
        journal = new JournalSettings(Require.text("the address", address), Require.name(name));
        return this;
    }

    /** Returns a bolt whose results are stored. They still reach any bolt that subscribes to them. */
    public IRichBolt bolt(IRichBolt bolt) {
        return new PersistingBolt(bolt, store, stream, new QueueSettings(length, age, capacity), journal);
    }

    /** Returns a bolt whose results are stored. They still reach any bolt that subscribes to them. */
    public IRichBolt bolt(IBasicBolt bolt) {
        return bolt(new BasicBoltExecutor(bolt));
    }
}
