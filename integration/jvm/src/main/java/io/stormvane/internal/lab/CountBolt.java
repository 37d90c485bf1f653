package io.stormvane.internal.lab;

import java.util.HashMap;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.tuple.Tuple;

/** Counts each word. */
final class CountBolt extends LabBolt {
    private static final long serialVersionUID = 1L;

    private final HashMap<String, Long> counts = new HashMap<>();

    @Override
    public void execute(Tuple word, BasicOutputCollector collector) {
        counts.merge(word.getString(0), 1L, Long::sum);
    }
}
