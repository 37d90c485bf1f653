package io.stormvane.internal.runtime.replay;

import io.stormvane.internal.runtime.Figure;
import io.stormvane.internal.runtime.SpoutWrapper;
import io.stormvane.internal.runtime.Trouble;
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
    private transient Trouble refusals;
    private transient Attempts attempts;
    /** Holds what the writer's threads leave for the spout's. */
    private transient Queue<Runnable> chores;
    private transient AtomicLong replayed;
    private transient AtomicLong deadLetters;
    private transient long innerTurnNanos;

    /** The id of a tuple in flight, which is either the inner spout's or a replayed one. */
    private static final class Flight {
        private final String stream;
        private final List<Object> values;
        private final Object innerId;
        private final Reader.Arrival arrival;

        Flight(String stream, List<Object> values, Object innerId, Reader.Arrival arrival) {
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
        writer = new Writer(settings, topics, new Trouble(output));
        reader = new Reader(settings, topics, new Trouble(output));
        refusals = new Trouble(output);
        attempts = new Attempts();
        chores = new ConcurrentLinkedQueue<>();
        replayed = Figure.REPLAYED.counter(context);
        deadLetters = Figure.DEAD_LETTERS.counter(context);
        Figure.UNSENT.show(context, writer::unsent);
        // A direct tuple names a task, which another topology may not have. It stays the inner spout's to replay.
        openInner(conf, context, new SpoutOutputCollector(output) {
            @Override
            public List<Integer> emit(String stream, List<Object> values, Object id) {
                return super.emit(stream, values, id == null ? null : new Flight(stream, values, id, null));
            }
        });
        writer.start();
        reader.start();
    }

    @Override
    public void nextTuple() {
        doChores();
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

    private void doChores() {
        for (Runnable chore = chores.poll(); chore != null; chore = chores.poll()) {
            chore.run();
        }
    }

    private void emit(Reader.Arrival arrival) {
        Letter letter = arrival.letter;
        List<Object> values = List.of();
        String fault = letter.fault;
        try {
            values = fault == null ? deserializer.deserialize(letter.values) : values;
        } catch (RuntimeException e) {
            fault = "its values cannot be read: " + e;
        }
        if (fault == null && (!streams.containsKey(letter.stream) || streams.get(letter.stream).size() != values.size())) {
            fault = "the spout has no stream " + letter.stream + " of " + values.size() + " fields";
        }
        Flight flight = new Flight(letter.stream, values, null, arrival);
        if (fault == null) {
            replayed.incrementAndGet();
            collector.emit(letter.stream, values, flight);
        } else {
            send(flight, letter, true, "Not replayed, because " + fault);
        }
    }

    @Override
    public void ack(Object id) {
        attempts.succeeded(System.nanoTime());
        if (id instanceof Flight) {
            land((Flight) id);
        } else {
            inner.ack(id);
        }
    }

    private void land(Flight flight) {
        if (flight.arrival == null) {
            inner.ack(flight.innerId);
        } else {
            flight.arrival.done();
        }
    }

    @Override
    public void fail(Object id) {
        if (!(id instanceof Flight)) {
            inner.fail(id);
            return;
        }
        Flight flight = (Flight) id;
        if (reader.isUnusable()) {
            handBack(flight, new IllegalStateException("Kafka's consumer cannot be made, so nothing would be replayed"));
            return;
        }
        int failures = flight.arrival == null
            ? attempts.failuresAfter(0, System.nanoTime() - TimeUnit.MILLISECONDS.toNanos(settings.delayMillisAfter(1)))
            : attempts.failuresAfter(flight.arrival.letter.failures, flight.arrival.readNanos);
        try {
            byte[] values = flight.arrival == null ? serializer.serialize(flight.values) : flight.arrival.letter.values;
            long due = System.currentTimeMillis() + settings.delayMillisAfter(Math.max(1, failures));
            Letter letter = new Letter(values, flight.stream, failures, due, null);
            send(flight, letter, failures >= settings.attempts, String.valueOf(flight.values));
        } catch (RuntimeException e) {
            handBack(flight, e);
        }
    }

    private void send(Flight flight, Letter letter, boolean dead, String note) {
        writer.send(letter.toRecord(dead ? topics.dead : topics.replay, note), refusal -> chores.add(() -> {
            if (refusal == null) {
                deadLetters.addAndGet(dead ? 1 : 0);
                land(flight);
            } else {
                handBack(flight, refusal);
            }
        }));
    }

    /** A replayed tuple stays uncommitted in its topic, and comes again when its partition next changes hands. */
    private void handBack(Flight flight, Exception cause) {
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
        doChores();
        reader.setActive(false);
        inner.deactivate();
    }

    @Override
    public void close() {
        if (writer != null) {
            writer.stop(Duration.ofMillis(500));
            doChores();
        }
        inner.close();
        if (reader != null) {
            reader.stop(Duration.ofMillis(500));
        }
    }
}
