package io.stormvane.internal.lab;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Random;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;

/**
 * Emits tracked tuples of one field. If lab.counters names a folder, each task keeps its count of
 * acks in a file there, because Nimbus's statistics are too coarse for turns of a few seconds. So it is with lab.latencies.
 */
abstract class TrackedSpout extends BaseRichSpout {
    private static final long serialVersionUID = 1L;

    private final String field;
    private final int perSecond;
    private transient SpoutOutputCollector collector;
    private transient ByteBuffer acked;
    private transient Latencies latencies;
    private transient long emitted;
    private transient long nextDueNanos;
    /** Null unless lab.random.arrivals is set. */
    private transient Random arrivals;

    /** A rate of 0 is as fast as the topology allows. */
    TrackedSpout(String field, int perSecond) {
        this.field = field;
        this.perSecond = perSecond;
    }

    /** Gets ready to emit, with randomness that is the task's own. */
    abstract void prepare(Random random);

    abstract Values tuple(long number);

    @Override
    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector output) {
        collector = output;
        nextDueNanos = System.nanoTime();
        Object folder = conf.get(TaskFiles.COUNTERS);
        acked = folder == null ? ByteBuffer.allocate(Long.BYTES) : TaskFiles.map(folder, context, Long.BYTES);
        folder = conf.get("lab.latencies");
        latencies = folder == null ? null : new Latencies(TaskFiles.map(folder, context, Latencies.BYTES));
        arrivals = conf.containsKey("lab.random.arrivals") ? new Random(context.getThisTaskId()) : null;
        prepare(new Random(context.getThisTaskId()));
    }

    /** Whether to emit now. Time that the spout was held back for is made up. */
    boolean takeTurn() {
        if (perSecond > 0) {
            if (System.nanoTime() - nextDueNanos < 0) {
                return false;
            }
            nextDueNanos += (long) (1e9 / perSecond * (arrivals == null ? 1 : -Math.log(1 - arrivals.nextDouble())));
        }
        return true;
    }

    @Override
    public void nextTuple() {
        if (takeTurn()) {
            collector.emit(tuple(emitted), latencies == null ? emitted : latencies.now());
            emitted++;
        }
    }

    @Override
    public void ack(Object id) {
        acked.putLong(0, acked.getLong(0) + 1);
        if (latencies != null) {
            latencies.countSince((Long) id);
        }
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        declarer.declare(new Fields(field));
    }
}
