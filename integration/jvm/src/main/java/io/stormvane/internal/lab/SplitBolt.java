package io.stormvane.internal.lab;

import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** Emits each word of a sentence. */
final class SplitBolt extends LabBolt {
    private static final long serialVersionUID = 1L;

    SplitBolt() {
        super("word");
    }

    @Override
    public void execute(Tuple sentence, BasicOutputCollector collector) {
        for (String word : sentence.getString(0).split(" ")) {
            collector.emit(new Values(word));
        }
    }
}
