package io.stormvane.internal.lab;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/**
 * Components whose tuples carry the time of the spout's emit, so that the last bolts can count them and their latencies without ackers.
 * The clock is the machine's, less the nanoseconds in the file lab.stopped, for which a benchmark has kept the workers stopped.
 */
final class Stamped {
    private static final String[] FIELDS = {"value", "born"};

    private Stamped() {
    }

    private static ByteBuffer stopped(Map<String, Object> conf) {
        return TaskFiles.map(conf.get("lab.stopped").toString(), Long.BYTES);
    }

    /** Emits sentences as fast as it may. */
    static final class Spout extends BaseRichSpout {
        private static final long serialVersionUID = 1L;

        private final SentenceSpout sentences = new SentenceSpout(0);
        private transient SpoutOutputCollector collector;
        private transient ByteBuffer stopped;
        private transient long emitted;

        @Override
        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector output) {
            collector = output;
            stopped = stopped(conf);
            sentences.prepare(new Random(context.getThisTaskId()));
        }

        @Override
        public void nextTuple() {
            collector.emit(new Values(sentences.tuple(emitted++).get(0), System.nanoTime() - stopped.getLong(0)));
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields(FIELDS));
        }
    }

    /** Passes on each word, or the whole sentence. */
    static final class Pass extends LabBolt {
        private static final long serialVersionUID = 1L;

        private final boolean splits;

        Pass(boolean splits) {
            super(FIELDS);
            this.splits = splits;
        }

        @Override
        public void execute(Tuple input, BasicOutputCollector collector) {
            for (String value : splits ? input.getString(0).split(" ") : new String[] {input.getString(0)}) {
                collector.emit(new Values(value, input.getValue(1)));
            }
        }
    }

    /** Counts each value, at a further cost in CPU time, and times one tuple in seven. */
    static final class Last extends LabBolt {
        private static final long serialVersionUID = 1L;
        private static final int TIMED_ONE_IN = 7;

        private final HashMap<String, Long> counts = new HashMap<>();
        private final int cpuMicros;
        private transient ByteBuffer stopped;
        private transient ByteBuffer done;
        private transient Latencies latencies;

        Last(int cpuMicros) {
            this.cpuMicros = cpuMicros;
        }

        @Override
        public void prepare(Map<String, Object> conf, TopologyContext context) {
            stopped = stopped(conf);
            done = TaskFiles.map(conf.get(TaskFiles.COUNTERS), context, Long.BYTES);
            latencies = new Latencies(TaskFiles.map(conf.get("lab.latencies"), context, Latencies.BYTES));
        }

        @Override
        public void execute(Tuple input, BasicOutputCollector collector) {
            if (cpuMicros > 0) {
                Work.burn(cpuMicros);
            }
            counts.merge(input.getString(0), 1L, Long::sum);
            done.putLong(0, done.getLong(0) + 1);
            if (done.getLong(0) % TIMED_ONE_IN == 0) {
                latencies.count(System.nanoTime() - stopped.getLong(0) - input.getLong(1));
            }
        }
    }
}
