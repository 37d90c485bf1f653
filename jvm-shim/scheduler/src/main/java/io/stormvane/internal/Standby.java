package io.stormvane.internal;

import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the optimizer which Nimbus leads while this one runs no rounds, so that it can send an admin there. */
final class Standby {
    private static final Logger LOG = LoggerFactory.getLogger(Standby.class);
    private static final long PERIOD_MILLIS = 15_000;

    private final ScheduledExecutorService thread = Daemons.executor("stormvane-standby");
    private final AtomicBoolean ranRound = new AtomicBoolean();

    private Standby() {
    }

    /** Its first look, at once, also opens the connection to ZooKeeper ahead of the first round. */
    static Standby start(RecordStore store, BridgeClient optimizer) {
        Standby standby = new Standby();
        standby.thread.scheduleWithFixedDelay(() -> standby.report(store, optimizer), 0, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
        return standby;
    }

    void onRound() {
        ranRound.set(true);
    }

    private void report(RecordStore store, BridgeClient optimizer) {
        try {
            Optional<String> leader = ranRound.getAndSet(false) ? Optional.empty() : store.leader();
            if (leader.isPresent()) {
                optimizer.standBy(leader.get(), Deadline.in(PERIOD_MILLIS));
            }
        } catch (NoPlanException | InterruptedException | RuntimeException e) {
            LOG.debug("Stormvane: cannot tell the optimizer which Nimbus leads", e);
        }
    }

    void close() {
        thread.shutdown();
    }
}
