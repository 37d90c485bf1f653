package io.stormvane.internal.lab;

import org.apache.storm.topology.IRichBolt;
import org.apache.storm.topology.base.BaseWindowedBolt;
import org.apache.storm.tuple.Fields;

/**
 * Topologies of the kinds that users run. In each, numbers go through the bolt parse, which costs nothing, to the bolt
 * work, whose kind the workload's name gives after the prefix. Its time for a tuple is in block_millis.
 */
final class KindWorkloads extends Workloads {
    static final String PREFIX = "Kind";

    private static final int PYTHON_CPU_MICROS = 2000;

    KindWorkloads(Request request) {
        super(request);
    }

    @Override
    void add(String workload, int rate) {
        int millis = request.counts("block_millis").getOrDefault("work", 0);
        int executors = request.counts("executors").getOrDefault("work", 1);
        spout("numbers", new NumberSpout(rate));
        bolt("parse", new ForwardBolt()).shuffleGrouping("numbers");
        switch (workload.substring(PREFIX.length())) {
            case "Window":
                graph.setBolt("work", new WindowBolt().withTumblingWindow(BaseWindowedBolt.Duration.seconds(1)), executors)
                    .shuffleGrouping("parse");
                bolt("store", new CountingBolt(0)).shuffleGrouping("work");
                break;
            case "Stateful":
                graph.setBolt("work", new SumBolt(millis), executors).shuffleGrouping("parse");
                break;
            case "Global":
                bolt("work", new CountingBolt(millis)).globalGrouping("parse");
                break;
            case "KeyedPool":
                bolt("work", new PoolBolt()).fieldsGrouping("parse", new Fields("number"));
                break;
            default:
                bolt("work", plain(workload.substring(PREFIX.length()), millis)).shuffleGrouping("parse");
        }
    }

    private static IRichBolt plain(String kind, int millis) {
        switch (kind) {
            case "Plain":
                return new CountingBolt(millis);
            case "Pool":
                return new PoolBolt();
            case "Python":
                return new PythonBolt(millis > 0 ? 0 : PYTHON_CPU_MICROS, millis);
            case "Ticks":
                return new TickBolt(millis);
            case "Flush":
                return new FlushBolt();
            case "Async":
                return new AsyncBolt();
            case "Forgetful":
                return new ForgetfulBolt();
            case "Shifting":
                return new ShiftingBolt();
            case "Hoard":
                return new HoardBolt();
            default:
                throw new IllegalArgumentException("unknown kind " + kind);
        }
    }
}
