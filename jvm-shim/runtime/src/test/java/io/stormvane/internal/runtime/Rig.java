package io.stormvane.internal.runtime;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.metrics2.StormMetricRegistry;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.TupleImpl;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.Utils;

/** One worker with the bolts a, b and c, whose tasks are 1, 2 and 3. Each feeds the next, and c also feeds b. */
public final class Rig {
    public final Map<String, Object> conf = Utils.readDefaultConfig();
    public final StormMetricRegistry registry = new StormMetricRegistry();

    private final String id = "t-" + System.nanoTime() + "-" + System.currentTimeMillis() / 1000;
    private final StormTopology topology;
    private final TopologyContext any;

    /** Emits what it gets. */
    public static final class Echo extends BaseBasicBolt {
        private static final long serialVersionUID = 1L;

        @Override
        public void execute(Tuple input, BasicOutputCollector collector) {
            collector.emit(input.getValues());
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("n"));
        }
    }

    /** Notes what it is told. */
    public static final class Witness extends OutputCollector {
        public final Collection<Object> acked = new CopyOnWriteArrayList<>();
        public final Collection<Object> failed = new CopyOnWriteArrayList<>();
        public final Collection<String> errors = new CopyOnWriteArrayList<>();

        public Witness() {
            super(null);
        }

        @Override
        public List<Integer> emit(String stream, Collection<Tuple> anchors, List<Object> values) {
            return List.of();
        }

        @Override
        public void ack(Tuple input) {
            acked.add(input.getValue(0));
        }

        @Override
        public void fail(Tuple input) {
            failed.add(input.getValue(0));
        }

        @Override
        public void reportError(Throwable error) {
            StringWriter asInTheUi = new StringWriter();
            error.printStackTrace(new PrintWriter(asInTheUi));
            errors.add(asInTheUi.toString());
        }
    }

    public Rig() {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setBolt("a", new Echo());
        builder.setBolt("b", new Echo()).shuffleGrouping("a").shuffleGrouping("c");
        builder.setBolt("c", new Echo()).shuffleGrouping("b");
        topology = builder.createTopology();
        any = context(1);
    }

    public TopologyContext context(int task) {
        return new TopologyContext(topology, conf, Map.of(1, "a", 2, "b", 3, "c"),
            Map.of("a", List.of(1), "b", List.of(2), "c", List.of(3)), Map.of(), Map.of(), id, "", "", task, 6700, List.of(1, 2, 3),
            Map.of(), Map.of(), new HashMap<>(), Map.of(), new AtomicBoolean(), registry);
    }

    public Tuple tuple(long number) {
        return new TupleImpl(any, new Values(number), "a", 1, "default");
    }

    public Tuple tick() {
        return new TupleImpl(any, new Values("tick"), "__system", -1, "__tick");
    }

    public long figure(int task, WrapperGauge figure) {
        return (Long) registry.getTaskGauges(task).get(figure.gaugeName()).getValue();
    }

    public static List<Object> numbers(long from, long end) {
        List<Object> numbers = new ArrayList<>();
        for (long n = from; n < end; n++) {
            numbers.add(n);
        }
        return numbers;
    }

    public static List<Object> distinct(Collection<Object> values) {
        return new ArrayList<>(new TreeSet<>(values));
    }

    public static void await(String what, BooleanSupplier condition) {
        for (long began = System.nanoTime(); !condition.getAsBoolean(); Utils.sleep(5)) {
            assertTrue(System.nanoTime() - began < 60e9, "gave up waiting for " + what);
        }
    }
}
