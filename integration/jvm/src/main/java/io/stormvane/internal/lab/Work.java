package io.stormvane.internal.lab;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import org.apache.storm.utils.Utils;

/** Spends time as a user's code would. */
final class Work {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private Work() {
    }

    static void burn(long micros) {
        for (long until = THREADS.getCurrentThreadCpuTime() + 1000 * micros; THREADS.getCurrentThreadCpuTime() < until;) {
            Thread.onSpinWait();
        }
    }

    static void block(long millis) {
        if (millis > 0) {
            Utils.sleep(millis);
        }
    }
}
