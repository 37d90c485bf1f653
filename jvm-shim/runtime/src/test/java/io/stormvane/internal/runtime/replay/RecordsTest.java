package io.stormvane.internal.runtime.replay;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.stormvane.runtime.Replay;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Test;

class RecordsTest {
    private final ReplaySettings settings = new ReplaySettings("shop", Map.of(), 5, Duration.ofSeconds(1), Duration.ofSeconds(5));

    private static ConsumerRecord<byte[], byte[]> written(FailedTuple failed) {
        ConsumerRecord<byte[], byte[]> record = new ConsumerRecord<>("t", 0, 0, null, failed.values);
        failed.toRecord("t", "note").headers().forEach(record.headers()::add);
        return record;
    }

    @Test
    void aLetterComesBackAsItWasAndJunkIsAFault() {
        FailedTuple sent = new FailedTuple(new byte[] {1, 2}, "strøm", 3, 1_800_000_000_000L, null);
        FailedTuple read = FailedTuple.of(written(sent));
        assertNull(read.fault);
        assertArrayEquals(sent.values, read.values);
        assertEquals(List.of("strøm", 3, sent.dueMillis), List.of(read.stream, read.failures, read.dueMillis));
        Random random = new Random(1);
        for (int i = 0; i < 1000; i++) {
            byte[] junk = new byte[4 + random.nextInt(30)];
            random.nextBytes(junk);
            ConsumerRecord<byte[], byte[]> record = written(sent);
            record.headers().add("stormvane-" + List.of("version", "failures", "due").get(i % 3), i % 7 == 0 ? null : junk);
            assertNotNull(FailedTuple.of(record).fault);
        }
    }

    @Test
    void aFailureCountsOnlyIfAnotherTupleSucceededSinceTheLast() {
        Attempts attempts = new Attempts();
        assertEquals(0, attempts.failuresAfter(0, -5));
        attempts.succeeded(10);
        assertEquals(List.of(3, 2), List.of(attempts.failuresAfter(2, 5), attempts.failuresAfter(2, 15)));
    }

    @Test
    void kafkaTakesTheReadersSettingsUnderEitherProtocol() {
        for (String protocol : List.of("classic", "consumer")) {
            Map<String, String> kafka = Map.of("bootstrap.servers", "127.0.0.1:1", "group.protocol", protocol,
                "key.deserializer", ByteArrayDeserializer.class.getName(), "value.deserializer", ByteArrayDeserializer.class.getName());
            ReplaySettings chosen = new ReplaySettings("shop", kafka, 5, Duration.ofSeconds(1), Duration.ofSeconds(5));
            assertEquals("g", new ConsumerConfig(chosen.forReader("g")).getString("group.id"));
        }
    }

    @Test
    void noOffsetIsCommittedPastARecordThatIsNotDone() {
        List<Integer> offsets = IntStream.range(0, 200).boxed().collect(Collectors.toList());
        OffsetTracker tracker = new OffsetTracker();
        offsets.forEach(tracker::begin);
        Collections.shuffle(offsets, new Random(1));
        while (!offsets.isEmpty()) {
            assertEquals((long) Collections.min(offsets), tracker.committable());
            tracker.end(offsets.remove(0));
        }
        assertEquals(200, tracker.committable());
    }

    @Test
    void delaysDoubleUpToTheLongest() {
        assertEquals(List.of(1000L, 2000L, 4000L, 5000L, 5000L),
            IntStream.of(1, 2, 3, 4, 5000).mapToObj(settings::delayMillisAfter).collect(Collectors.toList()));
    }

    @Test
    void topicsAreLegalAndEachSpoutHasItsOwn() {
        assertEquals("shop.orders.dead", new Topics(settings, "orders", 1).dead);
        assertNotEquals(new Topics(settings, "a b", 1).replay, new Topics(settings, "a/b", 1).replay);
        assertThrows(IllegalArgumentException.class, () -> new Replay("broker:9092", "my shop"));
        assertThrows(IllegalArgumentException.class, () -> new Replay("broker:9092", "shop").attempts(0));
    }
}
