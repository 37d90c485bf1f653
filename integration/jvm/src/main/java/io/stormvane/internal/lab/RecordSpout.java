package io.stormvane.internal.lab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.ListIterator;
import java.util.Map;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.Utils;

/**
 * Emits each row of the CSV file in lab.records once, below its header, and then one tuple on the stream END.
 * With lab.repeat, it then goes through them again and again, all at some 10,000 a second.
 */
final class RecordSpout extends BaseRichSpout {
    static final String END = "end";
    private static final long serialVersionUID = 1L;
    private static final int ROWS_PER_MILLI = 10;

    private transient List<String> lines;
    private transient ListIterator<String> rows;
    private boolean repeats;
    private transient SpoutOutputCollector output;
    private boolean ended;

    @Override
    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector collector) {
        output = collector;
        repeats = conf.containsKey("lab.repeat");
        try {
            lines = Files.readAllLines(Path.of(conf.get("lab.records").toString()));
            rows = lines.listIterator(1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void nextTuple() {
        if (rows.hasNext()) {
            String[] cells = rows.next().split(",");
            output.emit(new Values(cells[0], cells[1], Long.valueOf(cells[2])));
            if (repeats && rows.nextIndex() % ROWS_PER_MILLI == 0) {
                Utils.sleep(1);
            }
        } else if (!ended) {
            ended = true;
            output.emit(END, new Values());
        } else if (repeats) {
            rows = lines.listIterator(1);
        }
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        declarer.declare(new Fields("word", "region", "user"));
        declarer.declareStream(END, new Fields());
    }
}
