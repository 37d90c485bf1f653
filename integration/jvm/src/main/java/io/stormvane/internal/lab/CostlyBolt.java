package io.stormvane.internal.lab;

import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.tuple.Tuple;

/** Passes each number on, at a known cost in CPU time and in blocked time. */
final class CostlyBolt extends ForwardBolt {
    private static final long serialVersionUID = 1L;

    private final int cpuMicros;
    private final int blockedMillis;

    CostlyBolt(int cpuMicros, int blockedMillis) {
        this.cpuMicros = cpuMicros;
        this.blockedMillis = blockedMillis;
    }

    @Override
    public void execute(Tuple number, BasicOutputCollector collector) {
        Work.burn(cpuMicros);
        Work.block(blockedMillis);
        super.execute(number, collector);
    }
}
