package io.stormvane.internal.lab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.tuple.Tuple;

/** Counts a task's tuples, and at the end of the records writes that to COMPONENT.TASK in the folder that lab.sink names. */
final class ShareBolt extends LabBolt {
    private static final long serialVersionUID = 1L;

    private transient Path file;
    private long tuples;

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context) {
        file = Path.of(conf.get("lab.sink").toString(), context.getThisComponentId() + "." + context.getThisTaskId());
    }

    @Override
    public void execute(Tuple tuple, BasicOutputCollector collector) {
        if (!tuple.getSourceStreamId().equals(RecordSpout.END)) {
            tuples++;
            return;
        }
        try {
            Files.writeString(file, Long.toString(tuples));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
