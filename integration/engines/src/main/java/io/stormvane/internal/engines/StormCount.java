package io.stormvane.internal.engines;

import java.util.HashMap;
import java.util.Map;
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
import org.apache.storm.topology.base.BaseWindowedBolt;
import org.apache.storm.topology.base.BaseWindowedBolt.Duration;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import org.apache.storm.windowing.TupleWindow;

/** BeamCount's query as a topology of one worker. Nothing is acked, as Flink takes no checkpoints either. */
public final class StormCount {
    /** Flink gets the same. It divides no window's length, so that no job keeps a lucky phase. */
    private static final int WATERMARK_MILLIS = 30;

    private StormCount() { }

    /** Takes the broker, the topic, the window in milliseconds, the topic's partitions, and the worker's JVM options. */
    public static void main(String[] args) throws AlreadyAliveException, InvalidTopologyException, AuthorizationException {
        TopologyBuilder graph = new TopologyBuilder();
        int parallelism = Integer.parseInt(args[3]);
        BaseWindowedBolt counter = new Counter().withTumblingWindow(Duration.of(Integer.parseInt(args[2]))).withTimestampField("time");
        BoltDeclarer count = graph.setBolt("count", counter, parallelism);
        // Storm keeps a watermark for each component's stream, so each partition is a component.
        for (int partition = 0; partition < parallelism; partition++) {
            graph.setSpout("keys" + partition, reading(args[0], new TopicPartition(args[1], partition)));
            count.fieldsGrouping("keys" + partition, new Fields("key"));
        }
        Config conf = new Config();
        conf.setNumWorkers(1);
        conf.setNumAckers(0);
        // An executor drops this key from a bolt's own settings, so withWatermarkInterval would leave it at a second.
        conf.put(Config.TOPOLOGY_BOLTS_WATERMARK_EVENT_INTERVAL_MS, WATERMARK_MILLIS);
        conf.put(Config.TOPOLOGY_WORKER_CHILDOPTS, args[4]);
        StormSubmitter.submitTopology("count", conf, graph.createTopology());
    }

    private static KafkaSpout<String, String> reading(String broker, TopicPartition partition) {
        // Storm's windows include their end, and Beam's their start. A millisecond more makes them the same.
        return new KafkaSpout<>(
            new KafkaSpoutConfig.Builder<String, String>(broker, new NamedTopicFilter(partition.topic()), (all, task) -> Set.of(partition))
                .setProp("key.deserializer", StringDeserializer.class).setProp("value.deserializer", StringDeserializer.class)
                .setProp("group.id", "count").setFirstPollOffsetStrategy(FirstPollOffsetStrategy.LATEST)
                .setProcessingGuarantee(KafkaSpoutConfig.ProcessingGuarantee.NO_GUARANTEE)
                .setRecordTranslator(record -> new Values(record.value(), record.timestamp() + 1), new Fields("key", "time")).build());
    }

    private static final class Counter extends BaseWindowedBolt {
        private static final long serialVersionUID = 1;

        @Override
        public void execute(TupleWindow window) {
            Map<String, Long> counts = new HashMap<>();
            for (Tuple tuple : window.get()) {
                counts.merge(tuple.getString(0), 1L, Long::sum);
            }
            counts.forEach((key, count) -> Tally.add(window.getEndTimestamp(), key, count));
        }
    }
}
