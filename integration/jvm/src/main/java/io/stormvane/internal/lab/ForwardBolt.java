package io.stormvane.internal.lab;

import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** Passes each number on. */
class ForwardBolt extends LabBolt {
    private static final long serialVersionUID = 1L;

    ForwardBolt() {
        super("number");
    }

    @Override
    public void execute(Tuple number, BasicOutputCollector collector) {
        collector.emit(new Values(number.getLong(0)));
    }
}
