package io.stormvane.internal.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.Utils;

/**
 * Sleeps for each number, so that its capacity is known and takes no CPU. The last bolt of a topology writes each down,
 * if lab.sink names a folder: with no buffer and before the ack, so that a killed worker loses no line of an acked tuple.
 */
final class BlockingBolt extends LabBolt {
    private static final long serialVersionUID = 1L;

    private final int millis;
    private final boolean last;
    private transient String topology;
    private transient OutputStream sink;

    BlockingBolt(int millis, boolean last) {
        super(last ? new String[0] : new String[] {"number"});
        this.millis = millis;
        this.last = last;
    }

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context) {
        topology = context.getStormId();
        Object folder = conf.get("lab.sink");
        if (last && folder != null) {
            try {
                Path file = Files.createDirectories(Path.of(folder.toString())).resolve(topology + "-task-" + context.getThisTaskId());
                sink = new FileOutputStream(file.toFile(), true);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    @Override
    public void execute(Tuple tuple, BasicOutputCollector collector) {
        if (millis > 0) {
            Utils.sleep(millis);
        }
        long number = tuple.getLongByField("number");
        if (!last) {
            collector.emit(new Values(number));
        } else if (sink != null) {
            try {
                sink.write((number + " " + System.currentTimeMillis() + " " + topology + "\n").getBytes(UTF_8));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
