package io.stormvane.internal.lab;

import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.tuple.Tuple;

/** Ends its worker after some tuples. */
final class CrashBolt extends LabBolt {
    private static final long serialVersionUID = 1L;

    private int left;

    CrashBolt(int tuples) {
        left = tuples;
    }

    @Override
    public void execute(Tuple tuple, BasicOutputCollector collector) {
        if (--left <= 0) {
            throw new IllegalStateException("this bolt is meant to crash");
        }
    }
}
