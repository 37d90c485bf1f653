package io.stormvane.internal.lab;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.storm.generated.ComponentObject;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.spout.ISpout;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.utils.ObjectReader;
import org.apache.storm.utils.Utils;

/**
 * Wraps a spout, and keeps what that sees in a file for each task: its own count of tuples, and each one's time from emit to ack.
 * The file has the counts named here, and then the buckets of {@link Latencies}.
 */
final class Witness implements ISpout {
    static final String FOLDER = "lab.witness";
    static final int EMITTED = 0;
    static final int FAILED = 1;
    static final int PROCESSED = 2;

    private static final long serialVersionUID = 1L;
    private static final int COUNTS_BYTES = 3 * Long.BYTES;

    /** They stay unopened until the worker, which alone may have the spout's class. */
    private final byte[] serialized;
    private transient ISpout spout;
    private transient ByteBuffer counts;
    private transient Latencies latencies;
    /** It times one tuple in so many, by a clock that stands still while the process does. Zero times all, by the wall's. */
    private transient int oneIn;
    private transient int untimed;

    private Witness(byte[] serialized) {
        this.serialized = serialized;
    }

    /** Wraps every spout but that of checkpoints. */
    static void addTo(StormTopology topology) {
        topology.get_spouts().forEach((id, spec) -> {
            if (!id.equals("$checkpointspout")) {
                Witness witness = new Witness(spec.get_spout_object().get_serialized_java());
                spec.set_spout_object(ComponentObject.serialized_java(Utils.javaSerialize(witness)));
            }
        });
    }

    static ByteBuffer counts(Map<String, Object> conf, TopologyContext context) {
        int bytes = COUNTS_BYTES + Latencies.BYTES;
        return conf.containsKey(FOLDER) ? TaskFiles.map(conf.get(FOLDER), context, bytes) : ByteBuffer.allocate(bytes);
    }

    static void count(ByteBuffer counts, int what) {
        counts.putLong(what * Long.BYTES, counts.getLong(what * Long.BYTES) + 1);
    }

    @Override
    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector output) {
        counts = counts(conf, context);
        latencies = new Latencies(counts.duplicate().position(COUNTS_BYTES).slice());
        oneIn = ObjectReader.getInt(conf.get("lab.witness.one.in"), 0);
        spout = Utils.javaDeserialize(serialized, ISpout.class);
        spout.open(conf, context, new SpoutOutputCollector(output) {
            @Override
            public List<Integer> emit(String stream, List<Object> tuple, Object id) {
                count(counts, EMITTED);
                return output.emit(stream, tuple, id == null || ++untimed < oneIn ? id : timed(id));
            }

            @Override
            public List<Integer> emit(List<Object> tuple, Object id) {
                return emit(Utils.DEFAULT_STREAM_ID, tuple, id);
            }
        });
    }

    private Sent timed(Object id) {
        untimed = 0;
        return new Sent(id, now());
    }

    private long now() {
        return oneIn == 0 ? System.nanoTime() : latencies.now();
    }

    private static Object own(Object id) {
        return id instanceof Sent ? ((Sent) id).id : id;
    }

    @Override
    public void ack(Object id) {
        if (id instanceof Sent) {
            latencies.count(now() - ((Sent) id).nanos);
        }
        spout.ack(own(id));
    }

    @Override
    public void fail(Object id) {
        count(counts, FAILED);
        spout.fail(own(id));
    }

    @Override
    public void nextTuple() {
        spout.nextTuple();
    }

    @Override
    public void activate() {
        spout.activate();
    }

    @Override
    public void deactivate() {
        spout.deactivate();
    }

    @Override
    public void close() {
        spout.close();
    }

    private static final class Sent {
        private final Object id;
        private final long nanos;

        Sent(Object id, long nanos) {
            this.id = id;
            this.nanos = nanos;
        }
    }
}
