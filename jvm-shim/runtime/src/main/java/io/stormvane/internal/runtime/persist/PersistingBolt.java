package io.stormvane.internal.runtime.persist;

import io.stormvane.internal.runtime.BoltWrapper;
import io.stormvane.internal.runtime.ErrorReporter;
import io.stormvane.internal.runtime.Mailbox;
import io.stormvane.internal.runtime.WrapperGauge;
import io.stormvane.runtime.RejectedException;
import io.stormvane.runtime.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.topology.OutputFieldsGetter;
import org.apache.storm.tuple.Tuple;

/** Queues what a bolt emits, and acks its inputs, on the executor's thread, as their results become safe. */
public final class PersistingBolt extends BoltWrapper {
    private static final long serialVersionUID = 1L;
    private static final long WAIT_MILLIS = 10;

    private final Store store;
    private final String stream;
    private final QueueSettings queue;
    private final JournalSettings journalSettings;
    private transient Backlog backlog;
    private transient PendingAcks acks;
    private transient Queue<Runnable> callbacks;
    /** Null outside Storm, where callbacks are run by whichever thread has them. */
    private transient Mailbox mailbox;
    private transient Flusher flusher;
    private transient Journal journal;
    private transient Losses losses;
    private transient ErrorReporter rejections;
    private transient AtomicLong waitedNanos;

    /** The journal's settings are null for a queue that is only in the process. */
    public PersistingBolt(IRichBolt inner, Store store, String stream, QueueSettings queue, JournalSettings journalSettings) {
        super(inner);
        OutputFieldsGetter declared = new OutputFieldsGetter();
        inner.declareOutputFields(declared);
        if (!declared.getFieldsDeclaration().containsKey(stream) || declared.getFieldsDeclaration().get(stream).is_direct()) {
            throw new IllegalArgumentException("the bolt has no stream \"" + stream + "\" to store, or that is direct. It declares "
                + declared.getFieldsDeclaration().keySet());
        }
        this.store = store;
        this.stream = stream;
        this.queue = queue;
        this.journalSettings = journalSettings;
    }

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector collector) {
        backlog = new Backlog(queue);
        acks = new PendingAcks(collector);
        callbacks = new ConcurrentLinkedQueue<>();
        mailbox = Mailbox.behind(collector, context).orElse(null);
        losses = new Losses(context, collector);
        rejections = new ErrorReporter(collector);
        waitedNanos = new AtomicLong();
        WrapperGauge.UNSTORED.show(context, backlog::size);
        WrapperGauge.STORE_WAIT_MS.show(context, () -> waitedNanos.get() / 1_000_000);
        flusher = new Flusher(backlog, store, this::concluded, new ErrorReporter(collector),
            WrapperGauge.STORE_FAILURES.counter(context));
        flusher.start();
        if (journalSettings != null) {
            journal = new Journal(journalSettings, conf, context, backlog, losses, new ErrorReporter(collector),
                kept -> concluded(kept, null));
            journal.start();
        }
        inner.prepare(conf, context, new OutputCollector(new Tap(collector)));
    }

    /** It stands behind a plain collector, so that it sees every overload of emit. */
    private final class Tap extends OutputCollector {
        Tap(OutputCollector collector) {
            super(collector);
        }

        @Override
        public List<Integer> emit(String id, Collection<Tuple> anchors, List<Object> values) {
            if (id.equals(stream)) {
                enqueue(acks.hold(anchors, new ArrayList<>(values)));
            }
            return super.emit(id, anchors, values);
        }

        @Override
        public void ack(Tuple input) {
            acks.ack(input);
        }

        @Override
        public void fail(Tuple input) {
            acks.fail(input);
        }
    }

    private void enqueue(Result result) {
        try {
            for (boolean taken = backlog.offer(result, 0); !taken; runCallbacks()) {
                long began = System.nanoTime();
                taken = backlog.offer(result, WAIT_MILLIS);
                waitedNanos.addAndGet(System.nanoTime() - began);
            }
        } catch (InterruptedException e) {
            // Storm takes this cause for the end of the worker.
            throw new IllegalStateException(e);
        }
    }

    private void concluded(List<Result> results, RejectedException rejection) {
        callbacks.add(() -> {
            for (Result result : results) {
                boolean awaited = acks.settle(result, rejection == null);
                if (rejection != null && awaited) {
                    rejections.report("the store rejects a result, so its tuple fails", rejection);
                } else if (rejection != null) {
                    losses.rejected(result, rejection);
                }
            }
        });
        if (mailbox == null) {
            runCallbacks();
        } else {
            mailbox.ring();
        }
    }

    private void runCallbacks() {
        for (Runnable callback = callbacks.poll(); callback != null; callback = callbacks.poll()) {
            callback.run();
        }
    }

    @Override
    public void execute(Tuple tuple) {
        if (mailbox == null || !mailbox.answers(tuple)) {
            inner.execute(tuple);
        }
        runCallbacks();
    }

    @Override
    public void cleanup() {
        inner.cleanup();
        if (flusher != null) {
            flusher.stop(Duration.ofMillis(700));
        }
        if (journal != null) {
            journal.stop(Duration.ofMillis(300));
        }
    }
}
