package io.stormvane.internal.runtime.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;

/** A failed tuple as a record: its values in Storm's own serialization, and all else in headers of plain text. */
final class FailedTuple {
    private static final String VERSION = "1";
    private static final int MOST_TEXT = 500;

    final byte[] values;
    final String stream;
    final int failures;
    final long dueMillis;
    /** Why it cannot be emitted, or null. */
    final String fault;

    FailedTuple(byte[] values, String stream, int failures, long dueMillis, String fault) {
        this.values = values;
        this.stream = stream;
        this.failures = failures;
        this.dueMillis = dueMillis;
        this.fault = fault;
    }

    static FailedTuple of(ConsumerRecord<byte[], byte[]> record) {
        String version = header(record, "version");
        String failures = header(record, "failures");
        String due = header(record, "due");
        if (version.equals(VERSION) && failures.matches("\\d{1,9}") && due.matches("\\d{1,15}") && record.value() != null) {
            return new FailedTuple(record.value(), header(record, "stream"), Integer.parseInt(failures),
                Long.parseLong(due), null);
        }
        return new FailedTuple(record.value(), header(record, "stream"), 0, 0,
            "it is not a record of version " + VERSION);
    }

    private static String header(ConsumerRecord<byte[], byte[]> record, String name) {
        Header header = record.headers().lastHeader("stormvane-" + name);
        return header == null || header.value() == null ? "" : new String(header.value(), UTF_8);
    }

    /** The note is for whoever reads the topic. */
    ProducerRecord<byte[], byte[]> toRecord(String topic, String note) {
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(topic, values);
        record.headers().add("stormvane-version", VERSION.getBytes(UTF_8)).add("stormvane-stream", stream.getBytes(UTF_8))
            .add("stormvane-failures", Integer.toString(failures).getBytes(UTF_8))
            .add("stormvane-due", Long.toString(dueMillis).getBytes(UTF_8))
            .add("stormvane-note", note.substring(0, Math.min(MOST_TEXT, note.length())).getBytes(UTF_8));
        return record;
    }
}
