package io.stormvane.internal.engines;

import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.generated.AlreadyAliveException;
import org.apache.storm.generated.AuthorizationException;
import org.apache.storm.generated.InvalidTopologyException;
import org.apache.storm.kafka.spout.FirstPollOffsetStrategy;
import org.apache.storm.kafka.spout.KafkaSpout;
import org.apache.storm.kafka.spout.KafkaSpoutConfig;
import org.apache.storm.kafka.spout.subscription.NamedTopicFilter;
import org.apache.storm.topology.BoltDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;

/** The query as a topology of one worker, at least once. */
public final class StormCount {
    /** It has to outlast a window and any backlog, or tuples would be counted twice. */
    private static final int TIMEOUT_SECS = 120;

    private StormCount() { }

    /** Takes a {@link Query}, and the worker's JVM options. */
    public static void main(String[] args) throws AlreadyAliveException, InvalidTopologyException, AuthorizationException {
        TopologyBuilder graph = new TopologyBuilder();
        Query query = new Query(args);
        BoltDeclarer count = graph.setBolt("count", new StormCounter(query), query.parallelism);
        for (int partition = 0; partition < query.parallelism; partition++) {
            graph.setSpout("keys" + partition, reading(query.broker, new TopicPartition(query.topic, partition)));
            count.fieldsGrouping("keys" + partition, new Fields("key"));
        }
        Config conf = new Config();
        conf.setNumWorkers(1);
        // A tuple is pending until its window closes, so there can be no pending limit, and without one no batches.
        conf.setMessageTimeoutSecs(TIMEOUT_SECS);
        // The manual's advice where CPU is short: time few tuples, and do not spin.
        conf.setStatsSampleRate(0.001);
        conf.put(Config.TOPOLOGY_BOLT_WAIT_PROGRESSIVE_LEVEL2_COUNT, 0);
        conf.put(Config.TOPOLOGY_BACKPRESSURE_WAIT_PROGRESSIVE_LEVEL2_COUNT, 0);
        conf.put(Config.TOPOLOGY_WORKER_CHILDOPTS, args[Query.ARGUMENTS]);
        StormSubmitter.submitTopology("count", conf, graph.createTopology());
    }

    private static KafkaSpout<String, String> reading(String broker, TopicPartition partition) {
        return new KafkaSpout<>(
            new KafkaSpoutConfig.Builder<String, String>(broker, new NamedTopicFilter(partition.topic()), (all, task) -> Set.of(partition))
                .setProp("key.deserializer", StringDeserializer.class).setProp("value.deserializer", StringDeserializer.class)
                .setProp("group.id", "count").setFirstPollOffsetStrategy(FirstPollOffsetStrategy.LATEST)
                .setOffsetCommitPeriodMs(Query.CHECKPOINT_MILLIS)
                .setRecordTranslator(record -> new Values(record.value(), record.timestamp()), new Fields("key", "time")).build());
    }
}
