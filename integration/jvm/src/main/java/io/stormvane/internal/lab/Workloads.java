package io.stormvane.internal.lab;

import java.util.Map;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.topology.BoltDeclarer;
import org.apache.storm.topology.IBasicBolt;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;

/** The topologies that the lab can submit. */
final class Workloads {
    private final TopologyBuilder graph = new TopologyBuilder();
    private final Map<String, Integer> executors;

    private Workloads(Map<String, Integer> executors) {
        this.executors = executors;
    }

    static StormTopology build(Request request) {
        Workloads workloads = new Workloads(request.counts("executors"));
        workloads.add(request.text("workload"), request.number("rate"));
        return workloads.graph.createTopology();
    }

    private void add(String workload, int rate) {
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
                graph.setBolt("pair", new PairBolt(), executors.getOrDefault("pair", 1))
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
            case "Crashing":
                spout("numbers", new NumberSpout(rate));
                bolt("crash", new CrashBolt(3 * rate)).shuffleGrouping("numbers");
                break;
            default:
                throw new IllegalArgumentException("unknown workload " + workload);
        }
    }

    private void spout(String id, TrackedSpout spout) {
        graph.setSpout(id, spout, executors.getOrDefault(id, 1));
    }

    private BoltDeclarer bolt(String id, IBasicBolt bolt) {
        return graph.setBolt(id, bolt, executors.getOrDefault(id, 1));
    }
}
