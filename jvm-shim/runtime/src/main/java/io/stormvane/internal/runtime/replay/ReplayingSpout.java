package io.stormvane.internal.runtime.replay;

import io.stormvane.internal.runtime.ErrorReporter;
import io.stormvane.internal.runtime.SpoutWrapper;
import io.stormvane.internal.runtime.WrapperGauge;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.storm.serialization.KryoValuesDeserializer;
import org.apache.storm.serialization.KryoValuesSerializer;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.IRichSpout;

/** Emits a spout's tuples and the replayed ones. Whoever had a tuple before lets go of it only once it is acked, or Kafka has it. */
public final class ReplayingSpout extends SpoutWrapper {
    private static final long serialVersionUID = 1L;
    /** While Kafka lacks so many failed tuples, nothing is emitted. That bounds memory. */
    private static final int MOST_UNSENT = 1000;
    private static final long INNER_TURN_NANOS = 1_000_000_000L;

    private final ReplaySettings settings;
    private transient SpoutOutputCollector collector;
    private transient Map<String, List<String>> streams;
    private transient KryoValuesSerializer serializer;
    private transient KryoValuesDeserializer deserializer;
    private transient Topics topics;
    private transient Writer writer;
    private transient Reader reader;
    private transient ErrorReporter refusals;
    private transient Attempts attempts;
    /** Holds what the writer's threads leave for the spout's. */
    private transient Queue<Runnable> callbacks;
    private transient AtomicLong replayed;
    private transient AtomicLong deadLetters;
    private transient long innerTurnNanos;

    /** The id of a tuple in flight, which is either the inner spout's or a replayed one. */
    private static final class InFlight {
        private final String stream;
        private final List<Object> values;
        private final Object innerId;
        private final Reader.Arrival arrival;

        InFlight(String stream, List<Object> values, Object innerId, Reader.Arrival arrival) {
            this.stream = stream;
            this.values = values;
            this.innerId = innerId;
            this.arrival = arrival;
        }
    }

    public ReplayingSpout(IRichSpout inner, ReplaySettings settings) {
        super(inner);
        this.settings = settings;
    }

    @Override
    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector output) {
        collector = output;
        innerTurnNanos = System.nanoTime();
        streams = context.getThisOutputFieldsForStreams();
        serializer = new KryoValuesSerializer(conf);
        deserializer = new KryoValuesDeserializer(conf);
        topics = new Topics(settings, context.getThisComponentId(), context.getComponentTasks(context.getThisComponentId()).size());
        writer = new Writer(settings, topics, new ErrorReporter(output));
        reader = new Reader(settings, topics, new ErrorReporter(output));
        refusals = new ErrorReporter(output);
        attempts = new Attempts();
        callbacks = new ConcurrentLinkedQueue<>();
        replayed = WrapperGauge.REPLAYED.counter(context);
        deadLetters = WrapperGauge.DEAD_LETTERS.counter(context);
        WrapperGauge.UNSENT.show(context, writer::unsent);
        // A direct tuple names a task, which another topology may not have. It stays the inner spout's to replay.
        openInner(conf, context, new SpoutOutputCollector(output) {
            @Override
            public List<Integer> emit(String stream, List<Object> values, Object id) {
                return super.emit(stream, values, id == null ? null : new InFlight(stream, values, id, null));
            }
        });
        writer.start();
        reader.start();
    }

    @Override
    public void nextTuple() {
        runCallbacks();
        if (writer.unsent() >= MOST_UNSENT) {
            return;
        }
        Reader.Arrival arrival = reader.take();
        if (arrival != null) {
            emit(arrival);
            // An idle spout may block for long, as Kafka's does, and would hold the replays to a few a second.
            if (System.nanoTime() - innerTurnNanos < 0) {
                return;
            }
            innerTurnNanos = System.nanoTime() + INNER_TURN_NANOS;
        }
        inner.nextTuple();
    }

    private void runCallbacks() {
        for (Runnable callback = callbacks.poll(); callback != null; callback = callbacks.poll()) {
            callback.run();
        }
    }

    private void emit(Reader.Arrival arrival) {
        FailedTuple failed = arrival.failed;
        List<Object> values = List.of();
        String fault = failed.fault;
        try {
            values = fault == null ? deserializer.deserialize(failed.values) : values;
        } catch (RuntimeException e) {
            fault = "its values cannot be read: " + e;
        }
        if (fault == null
            && (!streams.containsKey(failed.stream) || streams.get(failed.stream).size() != values.size())) {
            fault = "the spout has no stream " + failed.stream + " of " + values.size() + " fields";
        }
        InFlight flight = new InFlight(failed.stream, values, null, arrival);
        if (fault == null) {
            replayed.incrementAndGet();
            collector.emit(failed.stream, values, flight);
        } else {
            send(flight, failed, true, "Not replayed, because " + fault);
        }
    }

    @Override
    public void ack(Object id) {
        attempts.succeeded(System.nanoTime());
        if (id instanceof InFlight) {
            land((InFlight) id);
        } else {
            inner.ack(id);
        }
    }

    private void land(InFlight flight) {
        if (flight.arrival == null) {
            inner.ack(flight.innerId);
        } else {
            flight.arrival.done();
        }
    }

    @Override
    public void fail(Object id) {
        if (!(id instanceof InFlight)) {
            inner.fail(id);
            return;
        }
        InFlight flight = (InFlight) id;
        if (reader.isUnusable()) {
            handBack(flight, new IllegalStateException("Kafka's consumer cannot be made, so nothing would be replayed"));
            return;
        }
        int failures = flight.arrival == null
            ? attempts.failuresAfter(0, System.nanoTime() - TimeUnit.MILLISECONDS.toNanos(settings.delayMillisAfter(1)))
            : attempts.failuresAfter(flight.arrival.failed.failures, flight.arrival.readNanos);
        try {
            byte[] values =
                flight.arrival == null ? serializer.serialize(flight.values) : flight.arrival.failed.values;
            long due = System.currentTimeMillis() + settings.delayMillisAfter(Math.max(1, failures));
            FailedTuple failed = new FailedTuple(values, flight.stream, failures, due, null);
            send(flight, failed, failures >= settings.attempts, String.valueOf(flight.values));
        } catch (RuntimeException e) {
            handBack(flight, e);
        }
    }

    private void send(InFlight flight, FailedTuple failed, boolean dead, String note) {
        writer.send(failed.toRecord(dead ? topics.dead : topics.replay, note), refusal -> callbacks.add(() -> {
            if (refusal == null) {
                deadLetters.addAndGet(dead ? 1 : 0);
                land(flight);
            } else {
                handBack(flight, refusal);
            }
        }));
    }

    /** A replayed tuple stays uncommitted in its topic, and comes again when its partition next changes hands. */
    private void handBack(InFlight flight, Exception cause) {
        refusals.report("a failed tuple cannot be written to Kafka, and is left to where it came from", cause);
        if (flight.arrival == null) {
            inner.fail(flight.innerId);
        }
    }

    @Override
    public void activate() {
        inner.activate();
        reader.setActive(true);
    }

    @Override
    public void deactivate() {
        runCallbacks();
        reader.setActive(false);
        inner.deactivate();
    }

    @Override
    public void close() {
        if (writer != null) {
            writer.stop(Duration.ofMillis(500));
            runCallbacks();
        }
        inner.close();
        if (reader != null) {
            reader.stop(Duration.ofMillis(500));
        }
    }
}
