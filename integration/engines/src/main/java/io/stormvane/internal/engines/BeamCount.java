package io.stormvane.internal.engines;

import java.util.Arrays;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.io.kafka.KafkaRecord;
import org.apache.beam.sdk.io.kafka.TimestampPolicy;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Values;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.joda.time.Duration;
import org.joda.time.Instant;

/** The query in Beam, on whichever runner Beam's options name. */
public final class BeamCount {
    private BeamCount() { }

    /** Takes a {@link Query}, and then Beam's options. */
    public static void main(String[] args) {
        Query query = new Query(args);
        String[] options = Arrays.copyOfRange(args, Query.ARGUMENTS, args.length);
        Pipeline pipeline = Pipeline.create(PipelineOptionsFactory.fromArgs(options).create());
        pipeline
            .apply(KafkaIO.<String, String>read().withBootstrapServers(query.broker).withTopic(query.topic)
                .withKeyDeserializer(StringDeserializer.class).withValueDeserializer(StringDeserializer.class)
                .withConsumerConfigUpdates(Map.of("auto.offset.reset", "latest"))
                .withTimestampPolicyFactory((partition, before) -> new InOrder(before.orElse(BoundedWindow.TIMESTAMP_MIN_VALUE)))
                .withoutMetadata())
            .apply(Values.create())
            .apply(Window.into(FixedWindows.of(Duration.millis(query.windowMillis))))
            .apply(Count.perElement())
            .apply(ParDo.of(new Sink()));
        pipeline.run().waitUntilFinish();
    }

    /** Timestamps never go back, so the last one is the watermark. */
    private static final class InOrder extends TimestampPolicy<String, String> {
        private Instant last;

        InOrder(Instant last) {
            this.last = last;
        }

        @Override
        public Instant getTimestampForRecord(PartitionContext context, KafkaRecord<String, String> record) {
            last = new Instant(record.getTimestamp());
            return last;
        }

        @Override
        public Instant getWatermark(PartitionContext context) {
            return last;
        }
    }

    private static final class Sink extends DoFn<KV<String, Long>, Void> {
        private static final long serialVersionUID = 1;

        @ProcessElement
        public void add(@Element KV<String, Long> count, BoundedWindow window) {
            Tally.add(window.maxTimestamp().getMillis() + 1, count.getKey(), count.getValue());
        }
    }
}
