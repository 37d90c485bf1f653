package io.stormvane.internal.lab;

import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;

/** Emits tracked sentences of made-up words. */
final class SentenceSpout extends BaseRichSpout {
    private static final long serialVersionUID = 1L;
    private static final int SENTENCES = 1024;
    private static final int WORDS_PER_SENTENCE = 6;
    private static final int VOCABULARY = 5000;

    private final int perSecond;
    private transient SpoutOutputCollector collector;
    private transient String[] sentences;
    private transient long emitted;
    private transient long nextDueNanos;

    /** A rate of 0 is as fast as the topology allows. */
    SentenceSpout(int perSecond) {
        this.perSecond = perSecond;
    }

    @Override
    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector output) {
        collector = output;
        nextDueNanos = System.nanoTime();
        Random random = new Random(context.getThisTaskId());
        sentences = new String[SENTENCES];
        for (int i = 0; i < SENTENCES; i++) {
            StringJoiner sentence = new StringJoiner(" ");
            random.ints(WORDS_PER_SENTENCE, 0, VOCABULARY).forEach(word -> sentence.add("word" + word));
            sentences[i] = sentence.toString();
        }
    }

    @Override
    public void nextTuple() {
        if (perSecond > 0) {
            if (System.nanoTime() - nextDueNanos < 0) {
                return;
            }
            nextDueNanos += 1_000_000_000L / perSecond;
        }
        collector.emit(new Values(sentences[(int) (emitted % SENTENCES)]), emitted++);
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        declarer.declare(new Fields("sentence"));
    }
}
