package io.stormvane.internal.lab;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.Utils;

/** Passes each number on, at a known cost in CPU time and in blocked time. */
final class CostlyBolt extends ForwardBolt {
    private static final long serialVersionUID = 1L;
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private final int cpuMicros;
    private final int blockedMillis;

    CostlyBolt(int cpuMicros, int blockedMillis) {
        this.cpuMicros = cpuMicros;
        this.blockedMillis = blockedMillis;
    }

    @Override
    public void execute(Tuple number, BasicOutputCollector collector) {
        for (long until = THREADS.getCurrentThreadCpuTime() + 1000L * cpuMicros; THREADS.getCurrentThreadCpuTime() < until;) {
            Thread.onSpinWait();
        }
        if (blockedMillis > 0) {
            Utils.sleep(blockedMillis);
        }
        super.execute(number, collector);
    }
}
