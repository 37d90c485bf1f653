package io.stormvane.internal.engines;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.tuple.Tuple;

/**
 * Counts as tuples come, and closes a window once every partition is past it. Storm's windowed bolt would not do:
 * it silently leaves out the tuples of a partition that is behind another by more than its lag, and any lag adds to the latency.
 */
final class StormCounter extends BaseRichBolt {
    private static final long serialVersionUID = 1;

    private final int windowMillis;
    private final int partitions;
    private transient OutputCollector collector;
    private transient TreeMap<Long, Window> byEnd;
    /** By the spout's task, each of which has one partition. */
    private transient Map<Integer, Window> latest;

    StormCounter(Query query) {
        windowMillis = query.windowMillis;
        partitions = query.parallelism;
    }

    private static final class Window {
        private final long end;
        private final Map<String, long[]> counts = new HashMap<>();
        private final List<Tuple> unacked = new ArrayList<>();

        Window(long end) {
            this.end = end;
        }
    }

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector output) {
        collector = output;
        byEnd = new TreeMap<>();
        latest = new HashMap<>();
    }

    @Override
    public void execute(Tuple tuple) {
        long end = (tuple.getLong(1) / windowMillis + 1) * windowMillis;
        Window window = latest.get(tuple.getSourceTask());
        if (window == null || window.end != end) {
            window = byEnd.computeIfAbsent(end, Window::new);
            latest.put(tuple.getSourceTask(), window);
            closePassed();
        }
        window.counts.computeIfAbsent(tuple.getString(0), key -> new long[1])[0]++;
        window.unacked.add(tuple);
    }

    private void closePassed() {
        long open = latest.size() < partitions ? 0 : Collections.min(latest.values(), (a, b) -> Long.compare(a.end, b.end)).end;
        while (byEnd.firstKey() < open) {
            Window window = byEnd.pollFirstEntry().getValue();
            window.counts.forEach((key, count) -> Tally.add(window.end, key, count[0]));
            window.unacked.forEach(collector::ack);
        }
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        // It emits nothing.
    }
}
