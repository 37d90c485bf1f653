package io.stormvane.internal.lab;

import java.util.Map;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;

/** The topologies that the lab can submit. */
final class Workloads {
    private Workloads() {
    }

    static StormTopology build(Request request) {
        Map<String, Integer> executors = request.counts("executors");
        TopologyBuilder graph = new TopologyBuilder();
        graph.setSpout("sentences", new SentenceSpout(request.number("rate")), executors.getOrDefault("sentences", 1));
        graph.setBolt("split", new SplitBolt(), executors.getOrDefault("split", 1)).shuffleGrouping("sentences");
        graph.setBolt("count", new CountBolt(), executors.getOrDefault("count", 1)).fieldsGrouping("split", new Fields("word"));
        return graph.createTopology();
    }
}
