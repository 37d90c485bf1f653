package io.stormvane.internal.profile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;

/** Stands in for all that is upstream of a bolt, and emits a sample of tuples over and over. */
public final class Feed extends BaseRichSpout {
    private static final long serialVersionUID = 1L;

    private final String sample;
    private transient SpoutOutputCollector collector;
    private transient List<String> streams;
    private transient List<List<Object>> tuples;
    private transient long emitted;

    /** The sample has a line for each tuple: its stream and its values, each as TYPE:BASE64, with a blank between them. */
    public Feed(String sample) {
        this.sample = sample;
    }

    @Override
    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector output) {
        collector = output;
        streams = new ArrayList<>();
        tuples = new ArrayList<>();
        for (String line : sample.split("\n")) {
            List<Object> values = new ArrayList<>();
            for (String word : line.split(" ")) {
                values.add(decode(word));
            }
            streams.add((String) values.remove(0));
            tuples.add(values);
        }
    }

    private static Object decode(String word) {
        String[] parts = word.split(":", 2);
        byte[] bytes = Base64.getDecoder().decode(parts[1]);
        String text = new String(bytes, UTF_8);
        switch (parts[0]) {
            case "null":
                return null;
            case "bytes":
                return bytes;
            case "boolean":
                return Boolean.valueOf(text);
            case "int":
                return Integer.valueOf(text);
            case "long":
                return Long.valueOf(text);
            case "float":
                return Float.valueOf(text);
            case "double":
                return Double.valueOf(text);
            default:
                return text;
        }
    }

    @Override
    public void nextTuple() {
        int next = (int) (emitted % tuples.size());
        collector.emit(streams.get(next), tuples.get(next), emitted++);
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        // The graph that is submitted has the streams of the component that this stands in for.
    }
}
