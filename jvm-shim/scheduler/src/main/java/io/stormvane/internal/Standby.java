package io.stormvane.internal;

import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the optimizer while another Nimbus leads, so that it stops acting and sends an admin there. */
final class Standby {
    private static final Logger LOG = LoggerFactory.getLogger(Standby.class);
    private static final long PERIOD_MILLIS = 1000;
    private static final long TIMEOUT_MILLIS = 5000;

    private final ScheduledExecutorService thread = Daemons.executor("stormvane-standby");

    /** Its first look, at once, also opens the connection to ZooKeeper ahead of the first round. */
    void start(RecordStore store, LongSupplier elections, BridgeClient optimizer) {
        Runnable look = () -> report(store, elections, optimizer);
        thread.scheduleWithFixedDelay(look, 0, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
    }

    private static void report(RecordStore store, LongSupplier elections, BridgeClient optimizer) {
        try {
            long before = elections.getAsLong();
            String leader = store.otherLeader().orElse(null);
            if (leader != null) {
                optimizer.call(Deadline.in(TIMEOUT_MILLIS), client -> {
                    // This Nimbus may have taken over while ZooKeeper or the optimizer was slow to answer.
                    if (elections.getAsLong() == before) {
                        client.standBy(leader);
                    }
                    return null;
                });
            }
        } catch (Exception e) {
            LOG.debug("Stormvane: cannot tell the optimizer which Nimbus leads", e);
        }
    }

    void close() {
        thread.shutdown();
    }
}
