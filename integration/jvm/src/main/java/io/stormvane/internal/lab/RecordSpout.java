package io.stormvane.internal.lab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.Map;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;

/** Emits each row of the CSV file in lab.records once, below its header, and then one tuple on the stream END. */
final class RecordSpout extends BaseRichSpout {
    static final String END = "end";
    private static final long serialVersionUID = 1L;

    private transient Iterator<String> rows;
    private transient SpoutOutputCollector output;
    private boolean ended;

    @Override
    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector collector) {
        output = collector;
        try {
            rows = Files.readAllLines(Path.of(conf.get("lab.records").toString())).listIterator(1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void nextTuple() {
        if (rows.hasNext()) {
            String[] cells = rows.next().split(",");
            output.emit(new Values(cells[0], cells[1], Long.valueOf(cells[2])));
        } else if (!ended) {
            ended = true;
            output.emit(END, new Values());
        }
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        declarer.declare(new Fields("word", "region", "user"));
        declarer.declareStream(END, new Fields());
    }
}
