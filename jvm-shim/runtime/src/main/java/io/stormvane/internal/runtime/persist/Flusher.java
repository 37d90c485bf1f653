package io.stormvane.internal.runtime.persist;

import io.stormvane.internal.runtime.ErrorReporter;
import io.stormvane.internal.runtime.LoopThread;
import io.stormvane.runtime.RejectedException;
import io.stormvane.runtime.Store;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Writes the queue to the store, in order. */
final class Flusher extends LoopThread {
    private final Backlog backlog;
    private final Store store;
    private final BiConsumer<List<Result>, RejectedException> outcomes;
    private final ErrorReporter errors;
    private final AtomicLong failures;

    /** Gives outcomes each batch with null, or a single result with why it was rejected. */
    Flusher(Backlog backlog, Store store, BiConsumer<List<Result>, RejectedException> outcomes, ErrorReporter errors,
        AtomicLong failures) {
        super("flusher");
        this.backlog = backlog;
        this.store = store;
        this.outcomes = outcomes;
        this.errors = errors;
        this.failures = failures;
    }

    @Override
    protected void step() throws Exception {
        List<Result> batch = backlog.awaitBatch();
        if (!batch.isEmpty()) {
            write(batch);
        }
    }

    private void write(List<Result> batch) throws Exception {
        RejectedException rejection = null;
        try {
            store.write(batch.stream().map(result -> result.values).collect(Collectors.toList()));
        } catch (RejectedException e) {
            if (batch.size() > 1) {
                write(batch.subList(0, batch.size() / 2));
                write(batch.subList(batch.size() / 2, batch.size()));
                return;
            }
            rejection = e;
        } catch (LinkageError e) {
            throw new IllegalStateException("the store lacks a class", e);
        }
        outcomes.accept(batch, rejection);
        backlog.removeOldest(batch.size());
    }

    @Override
    protected void failed(Exception cause) {
        failures.incrementAndGet();
        errors.report(backlog.size() + " results wait, because the store fails", cause);
    }

    @Override
    protected void finish() throws Exception {
        try {
            while (backlog.size() > 0) {
                write(backlog.oldest());
            }
        } finally {
            store.close();
        }
    }
}
