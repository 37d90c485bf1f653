package io.stormvane.internal.lab;

import java.util.Map;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.topology.BasicBoltExecutor;
import org.apache.storm.topology.BoltDeclarer;
import org.apache.storm.topology.ComponentConfigurationDeclarer;
import org.apache.storm.topology.IBasicBolt;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.topology.IRichSpout;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;

/** The topologies that the lab can submit. */
class Workloads {
    final TopologyBuilder graph = new TopologyBuilder();
    final Request request;
    private final Map<String, Integer> executors;

    Workloads(Request request) {
        this.request = request;
        executors = request.counts("executors");
    }

    static StormTopology build(Request request) {
        if (request.text("workload").startsWith(RuntimeWorkloads.PREFIX)) {
            return RuntimeWorkloads.build(request);
        }
        String workload = request.text("workload");
        if (workload.startsWith(TridentWorkloads.PREFIX)) {
            return TridentWorkloads.build(request);
        }
        return (workload.startsWith(KindWorkloads.PREFIX) ? new KindWorkloads(request) : new Workloads(request)).create(workload);
    }

    StormTopology create(String workload) {
        add(workload, request.number("rate"));
        return graph.createTopology();
    }

    void add(String workload, int rate) {
        switch (workload) {
            case "":
            case "WordCount":
                spout("sentences", new SentenceSpout(rate));
                bolt("split", new SplitBolt()).shuffleGrouping("sentences");
                bolt("count", new CountBolt()).fieldsGrouping("split", new Fields("word"));
                break;
            case "CyberShake":
                spout("numbers", new NumberSpout(rate));
                bolt("distribute", new ForwardBolt()).shuffleGrouping("numbers");
                bolt("left", new ForwardBolt()).shuffleGrouping("distribute");
                bolt("right", new ForwardBolt()).shuffleGrouping("distribute");
                break;
            case "Montage":
                spout("numbers", new NumberSpout(rate));
                bolt("forward", new ForwardBolt()).shuffleGrouping("numbers");
                bolt("pair", new PairBolt())
                    .fieldsGrouping("numbers", new Fields("number")).fieldsGrouping("forward", new Fields("number"));
                bolt("last", new ForwardBolt()).shuffleGrouping("pair");
                break;
            case "Matrix":
                spout("sizes", new SizeSpout(rate));
                bolt("matrix", new MatrixBolt()).shuffleGrouping("sizes");
                bolt("inverse", new InverseBolt()).shuffleGrouping("matrix");
                break;
            case "Misdeclared":
                spout("numbers", new NumberSpout(rate));
                bolt("light", new ForwardBolt()).shuffleGrouping("numbers").setCPULoad(40);
                bolt("heavy", new CostlyBolt(300, 0)).fieldsGrouping("light", new Fields("number")).setCPULoad(2);
                break;
            case "KnownCost":
                spout("numbers", new NumberSpout(rate));
                bolt("burn", new CostlyBolt(2000, 0)).shuffleGrouping("numbers");
                bolt("nap", new CostlyBolt(0, 4)).shuffleGrouping("burn");
                break;
            case "SlowHost":
                spout("numbers", new NumberSpout(rate));
                bolt("work", new SlowHostBolt()).fieldsGrouping("numbers", new Fields("number"));
                break;
            case "Markup":
                spout("numbers", new NumberSpout(rate));
                bolt("<b>bold</b>", new ForwardBolt()).shuffleGrouping("numbers");
                break;
            case "Crashing":
                spout("numbers", new NumberSpout(rate));
                bolt("crash", new CrashBolt(3 * rate)).shuffleGrouping("numbers");
                break;
            case "Groupings":
                spout("records", new RecordSpout());
                request.counts("tasks").keySet().forEach(this::grouped);
                break;
            default:
                addForScaling(workload, rate);
        }
    }

    /** The id is like fields-word_user-8 or partial-word-8: the grouping, its fields, and whatever tells it from the others. */
    private void grouped(String id) {
        BoltDeclarer bolt = bolt(id, new ShareBolt()).allGrouping("records", RecordSpout.END);
        Fields fields = new Fields(id.split("-")[1].split("_"));
        if (id.startsWith("partial")) {
            bolt.partialKeyGrouping("records", fields);
        } else {
            bolt.fieldsGrouping("records", fields);
        }
    }

    private void addForScaling(String workload, int rate) {
        switch (workload) {
            case "Kafka":
                spout("kafka", KafkaSpouts.reading(request.text("broker"), request.text("topic"), request.text("name")));
                blocking("work", "kafka", true);
                break;
            case "Waiting":
                spout("numbers", new NumberSpout(rate));
                bolt("wait", new CostlyBolt(0, 5)).shuffleGrouping("numbers");
                break;
            case "Blocking":
            case "FailingCopy":
                spout("numbers", new AdjustableSpout(rate, workload.equals("FailingCopy")));
                blocking("a", "numbers", false);
                blocking("b", "a", false);
                blocking("c", "b", true);
                break;
            case "Burning":
                spout("numbers", new AdjustableSpout(rate, false));
                bolt("burn", new CostlyBolt(2000, 0)).fieldsGrouping("numbers", new Fields("number"));
                break;
            case "Stateful":
                spout("numbers", new NumberSpout(rate));
                withTasks("sum", graph.setBolt("sum", new SumBolt(0), executors.getOrDefault("sum", 1))).shuffleGrouping("numbers");
                break;
            default:
                throw new IllegalArgumentException("unknown workload " + workload);
        }
    }

    private void blocking(String id, String source, boolean last) {
        bolt(id, new BlockingBolt(request.counts("block_millis").getOrDefault(id, 0), last)).fieldsGrouping(source, new Fields("number"));
    }

    void spout(String id, IRichSpout spout) {
        withTasks(id, graph.setSpout(id, spout, executors.getOrDefault(id, 1)));
    }

    BoltDeclarer bolt(String id, IBasicBolt bolt) {
        return bolt(id, new BasicBoltExecutor(bolt));
    }

    BoltDeclarer bolt(String id, IRichBolt bolt) {
        return withTasks(id, graph.setBolt(id, bolt, executors.getOrDefault(id, 1)));
    }

    private <T extends ComponentConfigurationDeclarer<T>> T withTasks(String id, T component) {
        Integer tasks = request.counts("tasks").get(id);
        return tasks == null ? component : component.setNumTasks(tasks);
    }
}
