package io.stormvane.internal.lab;

import io.stormvane.runtime.Replay;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.storm.utils.Utils;

/** Reads what the example topology has left in the database and in Kafka. */
final class Stores {
    private Stores() {
    }

    /** Returns the first column, if the statement has a result. */
    static List<Long> run(String url, String sql) {
        List<Long> numbers = new ArrayList<>();
        try (Connection connection = DriverManager.getConnection(url); Statement statement = connection.createStatement()) {
            for (ResultSet rows = statement.execute(sql) ? statement.getResultSet() : null; rows != null && rows.next();) {
                numbers.add(rows.getLong(1));
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
        return numbers;
    }

    static List<Long> letters(String broker, String topic) {
        List<Long> numbers = new ArrayList<>();
        Map<String, Object> conf = Utils.readStormConfig();
        try (Consumer<byte[], byte[]> consumer =
                 new KafkaConsumer<>(Map.of("bootstrap.servers", broker), new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                .map(partition -> new TopicPartition(topic, partition.partition())).collect(Collectors.toList());
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            while (partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
                consumer.poll(Duration.ofMillis(200))
                    .forEach(record -> numbers.add(Long.valueOf(Replay.valuesOf(record.value(), conf).get(0).toString())));
            }
        }
        return numbers;
    }
}
