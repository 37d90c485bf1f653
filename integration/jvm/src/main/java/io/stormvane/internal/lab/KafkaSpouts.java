package io.stormvane.internal.lab;

import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.storm.kafka.spout.FirstPollOffsetStrategy;
import org.apache.storm.kafka.spout.KafkaSpout;
import org.apache.storm.kafka.spout.KafkaSpoutConfig;
import org.apache.storm.topology.IRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;

/** Sets up Storm's own Kafka spout. It is a class apart, so that other workloads need none of Kafka's jars. */
final class KafkaSpouts {
    private KafkaSpouts() {
    }

    static IRichSpout reading(String broker, String topic, String group) {
        if (broker.isEmpty()) {
            throw new IllegalArgumentException("the Kafka workload needs StartKafka first");
        }
        return new KafkaSpout<>(KafkaSpoutConfig.builder(broker, topic).setProp(ConsumerConfig.GROUP_ID_CONFIG, group)
            .setProcessingGuarantee(KafkaSpoutConfig.ProcessingGuarantee.AT_LEAST_ONCE)
            .setFirstPollOffsetStrategy(FirstPollOffsetStrategy.UNCOMMITTED_EARLIEST)
            .setRecordTranslator(record -> new Values(Long.valueOf(record.value())), new Fields("number")).build());
    }
}
