package io.stormvane.internal.lab;

import io.stormvane.examples.Orders;
import io.stormvane.runtime.Backpressure;
import io.stormvane.runtime.DelayedPersistence;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.topology.BasicBoltExecutor;
import org.apache.storm.topology.BoltDeclarer;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.topology.IRichSpout;
import org.apache.storm.tuple.Fields;

/**
 * The topologies that use the runtime, and so need its jar. The conf's lab.wrapped says whether they do: yes, no, or
 * in turns, which is while the file in lab.wrappers.off is absent.
 */
final class RuntimeWorkloads extends Workloads {
    static final String PREFIX = "Runtime";

    private final Backpressure backpressure = new Backpressure();
    private final String wrapped;

    private RuntimeWorkloads(Request request) {
        super(request);
        wrapped = new Request(request.map("conf")).text("lab.wrapped");
    }

    static StormTopology build(Request request) {
        Request conf = new Request(request.map("conf"));
        String workload = request.text("workload").substring(PREFIX.length());
        if (workload.equals("Orders")) {
            return Orders.build(conf.text("lab.name"), request.text("broker"), request.text("topic"), conf.text("lab.jdbc"),
                conf.text("lab.memcached"));
        }
        return new RuntimeWorkloads(request).create(workload);
    }

    @Override
    void add(String workload, int rate) {
        switch (workload) {
            case "WordCount":
                super.add(workload, rate);
                break;
            case "Fork":
                spout("numbers", new NumberSpout(rate));
                bolt("fork", new ForwardBolt()).shuffleGrouping("numbers");
                bolt("fast", new ForwardBolt()).shuffleGrouping("fork");
                int blockMillis = request.counts("block_millis").getOrDefault("slow", 0);
                bolt("slow", new CostlyBolt(100, blockMillis)).shuffleGrouping("fork");
                break;
            case "StampedWordCount":
                spout("sentences", new Stamped.Spout());
                bolt("split", new Stamped.Pass(true)).shuffleGrouping("sentences");
                bolt("count", new Stamped.Last(0)).fieldsGrouping("split", new Fields("value"));
                break;
            case "StampedFork":
                spout("sentences", new Stamped.Spout());
                bolt("fork", new Stamped.Pass(false)).shuffleGrouping("sentences");
                bolt("fast", new Stamped.Last(0)).shuffleGrouping("fork");
                bolt("slow", new Stamped.Last(100)).shuffleGrouping("fork");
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

    @Override
    void spout(String id, IRichSpout plain) {
        IRichSpout paced = wrapped.equals("no") ? plain : backpressure.spout(plain);
        super.spout(id, wrapped.equals("in turns") ? new WrapperSwitch.Spout(plain, paced) : paced);
    }

    @Override
    BoltDeclarer bolt(String id, IRichBolt plain) {
        IRichBolt paced = wrapped.equals("no") ? plain : backpressure.bolt(plain);
        return super.bolt(id, wrapped.equals("in turns") ? new WrapperSwitch.Bolt(plain, paced) : paced);
    }
}
