package io.stormvane.internal.lab;

import io.stormvane.examples.Orders;
import io.stormvane.runtime.Backpressure;
import io.stormvane.runtime.DelayedPersistence;
import java.util.Map;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.topology.BasicBoltExecutor;
import org.apache.storm.topology.BoltDeclarer;
import org.apache.storm.topology.IBasicBolt;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.topology.IRichSpout;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;

/**
 * The topologies that use the runtime, and so need its jar. The conf's lab.wrapped says whether they do: yes, no, or
 * in turns, which is while the file in lab.wrappers.off is absent.
 */
final class RuntimeWorkloads {
    static final String PREFIX = "Runtime";

    private final TopologyBuilder graph = new TopologyBuilder();
    private final Backpressure backpressure = new Backpressure();
    private final Map<String, Integer> executors;
    private final String wrapped;

    private RuntimeWorkloads(Request request) {
        executors = request.counts("executors");
        wrapped = new Request(request.map("conf")).text("lab.wrapped");
    }

    static StormTopology build(Request request) {
        Request conf = new Request(request.map("conf"));
        String workload = request.text("workload").substring(PREFIX.length());
        if (workload.equals("Orders")) {
            return Orders.build(conf.text("lab.name"), request.text("broker"), request.text("topic"), conf.text("lab.jdbc"),
                conf.text("lab.memcached"));
        }
        RuntimeWorkloads workloads = new RuntimeWorkloads(request);
        workloads.add(workload, request.number("rate"), request.counts("block_millis").getOrDefault("slow", 0));
        return workloads.graph.createTopology();
    }

    private void add(String workload, int rate, int blockMillis) {
        switch (workload) {
            case "WordCount":
                spout("sentences", new SentenceSpout(rate));
                bolt("split", new SplitBolt()).shuffleGrouping("sentences");
                bolt("count", new CountBolt()).fieldsGrouping("split", new Fields("word"));
                break;
            case "Fork":
                spout("numbers", new NumberSpout(rate));
                bolt("fork", new ForwardBolt()).shuffleGrouping("numbers");
                bolt("fast", new ForwardBolt()).shuffleGrouping("fork");
                bolt("slow", new CostlyBolt(100, blockMillis)).shuffleGrouping("fork");
                break;
            case "Store":
                graph.setSpout("numbers", new NumberSpout(rate));
                IRichBolt save = wrapped.equals("yes") ? new DelayedPersistence(new SlowStore()).bolt(new ForwardBolt())
                    : new BasicBoltExecutor(new SlowStore.Writing());
                graph.setBolt("save", save).shuffleGrouping("numbers");
                break;
            default:
                throw new IllegalArgumentException("unknown workload " + PREFIX + workload);
        }
    }

    private void spout(String id, IRichSpout plain) {
        IRichSpout paced = wrapped.equals("no") ? plain : backpressure.spout(plain);
        graph.setSpout(id, wrapped.equals("in turns") ? new WrapperSwitch.Spout(plain, paced) : paced, executors.getOrDefault(id, 1));
    }

    private BoltDeclarer bolt(String id, IBasicBolt bolt) {
        IRichBolt plain = new BasicBoltExecutor(bolt);
        IRichBolt paced = wrapped.equals("no") ? plain : backpressure.bolt(plain);
        return graph.setBolt(id, wrapped.equals("in turns") ? new WrapperSwitch.Bolt(plain, paced) : paced, executors.getOrDefault(id, 1));
    }
}
