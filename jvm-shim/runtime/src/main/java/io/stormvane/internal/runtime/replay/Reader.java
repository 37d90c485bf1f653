package io.stormvane.internal.runtime.replay;

import io.stormvane.internal.runtime.ErrorReporter;
import io.stormvane.internal.runtime.LoopThread;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.PriorityBlockingQueue;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads a window of the replay topic, as one of a consumer group that the tasks of every active topology with its name share. */
final class Reader extends LoopThread implements ConsumerRebalanceListener {
    /** Within so many records, one that is due overtakes those that are not. */
    private static final int WINDOW = 2000;
    private static final Duration POLL = Duration.ofMillis(100);

    private final ReplaySettings settings;
    private final Topics topics;
    private final ErrorReporter errors;
    private final Queue<Arrival> waiting = new PriorityBlockingQueue<>(16, Comparator.comparingLong(arrival -> arrival.dueMillis));
    private final Map<TopicPartition, OffsetTracker> trackers = new HashMap<>();
    private Map<TopicPartition, OffsetAndMetadata> committed = Map.of();
    private Consumer<byte[], byte[]> consumer;
    private volatile boolean active;
    private volatile boolean unusable;
    /** Spares the spout a lock on each call, as the queue is mostly empty. */
    private volatile boolean mayHaveAny;

    /** A record that was read. Its offset is committed once it is done. */
    static final class Arrival {
        final FailedTuple failed;
        final long readNanos = System.nanoTime();
        private final long dueMillis;
        private final OffsetTracker tracker;
        private final long offset;

        Arrival(FailedTuple failed, long dueMillis, OffsetTracker tracker, long offset) {
            this.failed = failed;
            this.dueMillis = dueMillis;
            this.tracker = tracker;
            this.offset = offset;
        }

        void done() {
            tracker.end(offset);
        }
    }

    Reader(ReplaySettings settings, Topics topics, ErrorReporter errors) {
        super("replay-reader");
        this.settings = settings;
        this.topics = topics;
        this.errors = errors;
    }

    /** An inactive spout leaves the group, so that its partitions go to the topology that replaces it. */
    void setActive(boolean now) {
        active = now;
    }

    /** Says whether Kafka's client refuses the settings, so that nothing would be replayed. */
    boolean isUnusable() {
        return unusable;
    }

    /** Returns one that is due, or null. */
    Arrival take() {
        Arrival first = mayHaveAny ? waiting.peek() : null;
        return first != null && first.dueMillis <= System.currentTimeMillis() && waiting.remove(first)
            && !first.tracker.isRevoked()
            ? first : null;
    }

    @Override
    protected void step() throws ExecutionException, InterruptedException {
        if (!active) {
            finish();
            Thread.sleep(POLL.toMillis());
            return;
        }
        if (consumer == null) {
            connect();
        }
        if (trackers.values().stream().mapToInt(OffsetTracker::open).sum() >= WINDOW) {
            consumer.pause(consumer.assignment());
        } else {
            consumer.resume(consumer.paused());
        }
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
            OffsetTracker tracker = trackers.computeIfAbsent(new TopicPartition(record.topic(), record.partition()),
                partition -> new OffsetTracker());
            FailedTuple failed = FailedTuple.of(record);
            tracker.begin(record.offset());
            // The writer's clock may have been far ahead.
            long due = Math.min(failed.dueMillis, System.currentTimeMillis() + settings.longestDelayMillis);
            waiting.add(new Arrival(failed, due, tracker, record.offset()));
        }
        mayHaveAny = !waiting.isEmpty();
        Map<TopicPartition, OffsetAndMetadata> offsets = offsets();
        if (!offsets.equals(committed)) {
            committed = offsets;
            consumer.commitAsync(offsets, (sent, cause) -> committed = cause == null ? committed : Map.of());
        }
    }

    private void connect() throws ExecutionException, InterruptedException {
        topics.ensure();
        try {
            consumer = new KafkaConsumer<>(settings.forReader(topics.replay), new ByteArrayDeserializer(), new ByteArrayDeserializer());
        } finally {
            unusable = consumer == null;
        }
        consumer.subscribe(List.of(topics.replay), this);
    }

    private Map<TopicPartition, OffsetAndMetadata> offsets() {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        trackers.forEach((partition, tracker) -> offsets.put(partition, new OffsetAndMetadata(tracker.committable())));
        return offsets;
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        // A tracker begins with its first record.
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        try {
            consumer.commitSync(offsets(), Duration.ofSeconds(1));
        } catch (KafkaException e) {
            errors.report("some tuples of " + topics.replay + " will be replayed twice", e);
        }
        onPartitionsLost(partitions);
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        partitions.stream().map(trackers::remove).filter(tracker -> tracker != null).forEach(OffsetTracker::revoke);
        waiting.removeIf(arrival -> arrival.tracker.isRevoked());
    }

    @Override
    protected void failed(Exception cause) {
        errors.report("nothing is replayed, because " + topics.replay + " cannot be read", cause);
    }

    @Override
    protected void finish() {
        try {
            if (consumer != null) {
                consumer.close();
            }
        } finally {
            consumer = null;
            onPartitionsLost(List.copyOf(trackers.keySet()));
        }
    }
}
