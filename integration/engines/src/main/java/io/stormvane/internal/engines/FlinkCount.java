package io.stormvane.internal.engines;

import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/** The query in Flink's DataStream API, at least once. */
public final class FlinkCount {
    private FlinkCount() { }

    /** Takes a {@link Query}. */
    public static void main(String[] args) throws Exception {
        Query query = new Query(args);
        Configuration conf = new Configuration();
        conf.setString("execution.checkpointing.interval", Query.CHECKPOINT_MILLIS + "ms");
        conf.setString("execution.checkpointing.mode", "AT_LEAST_ONCE");
        conf.setString("execution.checkpointing.dir", "file://" + query.checkpointFolder);
        // It divides no window's length, so that no job keeps a lucky phase.
        conf.setString("pipeline.auto-watermark-interval", "30ms");
        // The manual's way to lower the latency, from a default of 100 ms.
        conf.setString("execution.buffer-timeout.interval", "10ms");
        conf.setString("pipeline.object-reuse", "true");
        conf.setString("rest.bind-address", "127.0.0.1");
        conf.setString("jobmanager.bind-host", "127.0.0.1");
        StreamExecutionEnvironment job = StreamExecutionEnvironment.createLocalEnvironment(query.parallelism, conf);
        KafkaSource<String> source = KafkaSource.<String>builder().setBootstrapServers(query.broker).setTopics(query.topic)
            .setGroupId("count").setStartingOffsets(OffsetsInitializer.latest()).setValueOnlyDeserializer(new SimpleStringSchema()).build();
        job.fromSource(source, WatermarkStrategy.forMonotonousTimestamps(), "keys")
            .keyBy(key -> key, Types.STRING)
            .window(TumblingEventTimeWindows.of(Duration.ofMillis(query.windowMillis)))
            .aggregate(new Counter(), new Sink())
            .sinkTo(new DiscardingSink<>());
        job.execute("count");
    }

    private static final class Counter implements AggregateFunction<String, Long, Long> {
        private static final long serialVersionUID = 1;

        @Override
        public Long createAccumulator() {
            return 0L;
        }

        @Override
        public Long add(String key, Long count) {
            return count + 1;
        }

        @Override
        public Long getResult(Long count) {
            return count;
        }

        @Override
        public Long merge(Long one, Long other) {
            return one + other;
        }
    }

    private static final class Sink implements WindowFunction<Long, Long, String, TimeWindow> {
        private static final long serialVersionUID = 1;

        @Override
        public void apply(String key, TimeWindow window, Iterable<Long> count, Collector<Long> nothing) {
            Tally.add(window.getEnd(), key, count.iterator().next());
        }
    }
}
