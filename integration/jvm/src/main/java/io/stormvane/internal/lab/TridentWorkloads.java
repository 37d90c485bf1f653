package io.stormvane.internal.lab;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.trident.Stream;
import org.apache.storm.trident.TridentTopology;
import org.apache.storm.trident.operation.BaseAggregator;
import org.apache.storm.trident.operation.BaseFunction;
import org.apache.storm.trident.operation.TridentCollector;
import org.apache.storm.trident.operation.builtin.Count;
import org.apache.storm.trident.spout.IBatchSpout;
import org.apache.storm.trident.testing.MemoryMapState;
import org.apache.storm.trident.tuple.TridentTuple;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;

/** Trident topologies that read the stream numbers. Each batch has as many as the submission's rate says. */
final class TridentWorkloads {
    static final String PREFIX = "Trident";

    private static final Fields NUMBER = new Fields("number");

    private TridentWorkloads() {
    }

    /** Trident has the stages parse, score and count. In TridentTurns, parse passes nothing on until it has the whole batch. */
    static StormTopology build(Request request) {
        Map<String, Integer> millis = request.counts("block_millis");
        Map<String, Integer> executors = request.counts("executors");
        TridentTopology topology = new TridentTopology();
        Stream parsed = topology.newStream("numbers", new Batches(request.number("rate"))).shuffle().name("parse")
            .each(NUMBER, new Slow(millis.getOrDefault("parse", 0)), new Fields());
        if (request.text("workload").equals("TridentTurns")) {
            parsed = parsed.partitionAggregate(NUMBER, new Gather(), NUMBER);
        }
        parsed.parallelismHint(executors.getOrDefault("parse", 1)).shuffle().name("score")
            .each(NUMBER, new Slow(millis.getOrDefault("score", 0)), new Fields()).parallelismHint(executors.getOrDefault("score", 1))
            .groupBy(NUMBER).name("count").persistentAggregate(new MemoryMapState.Factory(), new Count(), new Fields("count"));
        return topology.build();
    }

    private static final class Batches implements IBatchSpout {
        private static final long serialVersionUID = 1L;

        private final int size;
        private transient ByteBuffer counts;

        Batches(int size) {
            this.size = size;
        }

        @Override
        public void open(Map<String, Object> conf, TopologyContext context) {
            counts = Witness.counts(conf, context);
        }

        @Override
        public void emitBatch(long batch, TridentCollector collector) {
            for (long number = 0; number < size; number++) {
                collector.emit(new Values(number));
                Witness.count(counts, Witness.PROCESSED);
            }
        }

        @Override
        public void ack(long batch) {
        }

        @Override
        public void close() {
        }

        @Override
        public Map<String, Object> getComponentConfiguration() {
            return null;
        }

        @Override
        public Fields getOutputFields() {
            return NUMBER;
        }
    }

    private static final class Slow extends BaseFunction {
        private static final long serialVersionUID = 1L;

        private final int millis;

        Slow(int millis) {
            this.millis = millis;
        }

        @Override
        public void execute(TridentTuple tuple, TridentCollector collector) {
            Work.block(millis);
            collector.emit(new Values());
        }
    }

    private static final class Gather extends BaseAggregator<List<Long>> {
        private static final long serialVersionUID = 1L;

        @Override
        public List<Long> init(Object batch, TridentCollector collector) {
            return new ArrayList<>();
        }

        @Override
        public void aggregate(List<Long> numbers, TridentTuple tuple, TridentCollector collector) {
            numbers.add(tuple.getLong(0));
        }

        @Override
        public void complete(List<Long> numbers, TridentCollector collector) {
            numbers.forEach(number -> collector.emit(new Values(number)));
        }
    }
}
