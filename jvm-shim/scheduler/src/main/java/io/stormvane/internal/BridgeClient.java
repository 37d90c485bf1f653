package io.stormvane.internal;

import io.stormvane.internal.wire.Note;
import io.stormvane.internal.wire.Plan;
import io.stormvane.internal.wire.Round;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends rounds to the optimizer, and gives up on each at its deadline. */
final class BridgeClient {
    private static final Logger LOG = LoggerFactory.getLogger(BridgeClient.class);

    private final OptimizerSource source;
    private final Notes notes;
    private final AtomicBoolean telling = new AtomicBoolean();
    private volatile List<String> lastWarnings = List.of();

    BridgeClient(OptimizerSource source, Notes notes) {
        this.source = source;
        this.notes = notes;
    }

    Plan ask(Round round, Deadline deadline) throws NoPlanException {
        List<Note> unsent = notes.unsent();
        round.setNotes(unsent);
        try {
            Plan plan = call(deadline, client -> client.schedule(round.setWaitMillis(deadline.millisLeft())));
            source.onRound(true);
            notes.sent(unsent);
            warn(Objects.requireNonNullElse(plan.getWarnings(), List.of()));
            return plan;
        } catch (TimeoutException e) {
            source.onRound(false);
            throw new NoPlanException("the optimizer did not answer within stormvane.timeout.ms");
        }
    }

    /** The call runs on another thread, because name look-ups and socket writes have no timeout. */
    <T> T call(Deadline deadline, BridgeCall.Body<T> body) throws NoPlanException, TimeoutException {
        BridgeCall<T> call = new BridgeCall<>(source, deadline, body);
        FutureTask<T> task = new FutureTask<>(call);
        Daemons.thread("stormvane-call", task).start();
        try {
            return task.get(deadline.millisLeft(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            throw new NoPlanException("the round was interrupted");
        } catch (ExecutionException e) {
            if (e.getCause() instanceof NoPlanException) {
                throw (NoPlanException) e.getCause();
            }
            throw new NoPlanException("the call to the optimizer failed with " + e.getCause(), e.getCause());
        } finally {
            call.abandon();
        }
    }

    /** Sends a round whose plan nobody waits for. It is dropped if the one before is still under way. */
    void tell(Round round, int timeoutMillis) {
        if (!telling.compareAndSet(false, true)) {
            return;
        }
        Daemons.thread("stormvane-shadow", () -> {
            try {
                ask(round, Deadline.in(timeoutMillis));
            } catch (NoPlanException e) {
                warn(List.of("no shadow plan is recorded, because " + e.getMessage()));
            } finally {
                telling.set(false);
            }
        }).start();
    }

    /** Does not wait. If this is lost, the next round tells the optimizer the same. */
    void confirm(String record, int timeoutMillis) {
        Daemons.thread("stormvane-stored", () -> {
            try {
                call(Deadline.in(timeoutMillis), client -> {
                    client.stored(record);
                    return null;
                });
            } catch (NoPlanException | TimeoutException e) {
                LOG.debug("Stormvane: cannot tell the optimizer that its record is stored", e);
            }
        }).start();
    }

    /** Logs only what it did not the last time. */
    void warn(List<String> warnings) {
        warnings.stream().filter(warning -> !lastWarnings.contains(warning)).forEach(warning -> LOG.warn("Stormvane: {}", warning));
        lastWarnings = warnings;
    }

    void close() {
        source.close();
    }
}
