package io.stormvane.internal.lab;

import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.tuple.Fields;

/** A bolt that emits the given fields, or nothing if there are none. */
abstract class LabBolt extends BaseBasicBolt {
    private static final long serialVersionUID = 1L;

    private final String[] fields;

    LabBolt(String... fields) {
        this.fields = fields;
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        if (fields.length > 0) {
            declarer.declare(new Fields(fields));
        }
    }
}
