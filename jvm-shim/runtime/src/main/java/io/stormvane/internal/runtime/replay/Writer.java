package io.stormvane.internal.runtime.replay;

import io.stormvane.internal.runtime.ErrorReporter;
import io.stormvane.internal.runtime.LoopThread;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Sends records until Kafka has them, so that the spout's thread never waits for a broker. */
final class Writer extends LoopThread {
    private final ReplaySettings settings;
    private final Topics topics;
    private final ErrorReporter errors;
    private final BlockingQueue<Parcel> outbox = new LinkedBlockingQueue<>();
    private final AtomicInteger unsent = new AtomicInteger();
    private final AtomicReference<Exception> failure = new AtomicReference<>();
    private Producer<byte[], byte[]> producer;

    private static final class Parcel {
        private final ProducerRecord<byte[], byte[]> record;
        private final Consumer<Exception> whenDone;

        Parcel(ProducerRecord<byte[], byte[]> record, Consumer<Exception> whenDone) {
            this.record = record;
            this.whenDone = whenDone;
        }
    }

    Writer(ReplaySettings settings, Topics topics, ErrorReporter errors) {
        super("replay-writer");
        this.settings = settings;
        this.topics = topics;
        this.errors = errors;
    }

    /** Calls back on another thread: with null, or with why Kafka will never take the record. */
    void send(ProducerRecord<byte[], byte[]> record, Consumer<Exception> whenDone) {
        unsent.incrementAndGet();
        outbox.add(new Parcel(record, whenDone));
    }

    int unsent() {
        return unsent.get();
    }

    @Override
    protected void step() throws Exception {
        Exception failed = failure.getAndSet(null);
        if (failed != null) {
            // Some faults leave a producer useless. Closing it fails what it holds, which then comes back to the outbox.
            disconnect(Duration.ZERO);
            failure.set(null);
            throw failed;
        }
        if (producer == null) {
            topics.ensure();
            Map<String, String> preferred = Map.of("max.block.ms", "5000", "buffer.memory", "4194304", "linger.ms", "5");
            producer = new KafkaProducer<>(settings.forClient(preferred, Map.of("acks", "all")), new ByteArraySerializer(),
                new ByteArraySerializer());
        }
        Parcel parcel = outbox.poll(100, TimeUnit.MILLISECONDS);
        if (parcel != null) {
            post(parcel);
        }
    }

    private void post(Parcel parcel) {
        try {
            producer.send(parcel.record, (where, cause) -> ended(parcel, cause));
        } catch (RuntimeException e) {
            ended(parcel, e);
        }
    }

    private void ended(Parcel parcel, Exception cause) {
        if (cause == null || cause instanceof RecordTooLargeException) {
            parcel.whenDone.accept(cause);
            unsent.decrementAndGet();
        } else {
            outbox.add(parcel);
            failure.set(cause);
        }
    }

    @Override
    protected void failed(Exception cause) {
        errors.report("failed tuples wait, because " + topics.replay + " cannot be written", cause);
    }

    @Override
    protected void finish() {
        for (int left = outbox.size(); left > 0 && producer != null; left--) {
            post(outbox.remove());
        }
        disconnect(Duration.ofSeconds(1));
    }

    private void disconnect(Duration timeout) {
        Producer<byte[], byte[]> old = producer;
        producer = null;
        if (old != null) {
            old.close(timeout);
        }
    }
}
