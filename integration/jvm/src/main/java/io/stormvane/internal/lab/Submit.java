package io.stormvane.internal.lab;

import org.apache.storm.StormSubmitter;
import org.apache.storm.thrift.TException;
import org.apache.storm.utils.Utils;

/** A main class as a topology's author writes one. */
public final class Submit {
    private Submit() {
    }

    /** The one argument is a submission as JSON. */
    public static void main(String[] args) throws TException {
        Request request = new Request(Utils.parseJson(args[0]));
        StormSubmitter.submitTopology(request.text("name"), request.map("conf"), Workloads.build(request));
    }
}
