package io.stormvane.internal.lab;

import java.util.Map;
import org.apache.storm.StormSubmitter;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.thrift.TException;
import org.apache.storm.utils.Utils;

/** A main class as a topology's author writes one. */
public final class Submit {
    private Submit() {
    }

    /** The one argument is a submission as JSON. */
    public static void main(String[] args) throws TException {
        submit(new Request(Utils.parseJson(args[0])));
    }

    static void submit(Request request) throws TException {
        String workload = request.text("workload");
        Map<String, Object> conf = request.map("conf");
        boolean perf = StormPerf.has(workload);
        if (perf && conf.containsKey(TaskFiles.COUNTERS)) {
            StormPerf.countAcks(conf);
        }
        StormTopology topology = perf ? StormPerf.build(workload, conf) : Workloads.build(request);
        if (conf.containsKey(Witness.FOLDER)) {
            Witness.addTo(topology);
        }
        StormSubmitter.submitTopology(request.text("name"), conf, topology);
    }
}
