package io.stormvane.internal;

import com.codahale.metrics.Meter;
import org.apache.storm.metric.StormMetricsRegistry;

/**
 * Counts the times that the lead may have passed to or from this Nimbus, without asking ZooKeeper. Nimbus gives it up
 * before its session can expire, unless the whole process is frozen. So each freeze counts too.
 */
final class Elections {
    /** The count must be read this often, or the silence passes for a freeze. */
    static final long TICK_MILLIS = 200;
    /** Pings may be a third of a session's timeout apart, and by default ZooKeeper grants none under 4 s. */
    private static final long FREEZE_MILLIS = 2000;

    private final Meter gained;
    private final Meter lost;
    private Deadline nextTick = Deadline.in(FREEZE_MILLIS);
    private long freezes;

    Elections(StormMetricsRegistry registry) {
        gained = registry.registerMeter("nimbus:num-gained-leadership");
        lost = registry.registerMeter("nimbus:num-lost-leadership");
    }

    synchronized long count() {
        Deadline due = nextTick;
        nextTick = Deadline.in(FREEZE_MILLIS);
        if (due.passed()) {
            freezes++;
        }
        return gained.getCount() + lost.getCount() + freezes;
    }
}
