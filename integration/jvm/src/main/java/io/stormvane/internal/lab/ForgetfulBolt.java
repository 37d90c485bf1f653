package io.stormvane.internal.lab;

import org.apache.storm.tuple.Tuple;

/** Neither acks nor fails one tuple in twenty, as code does that returns early. */
final class ForgetfulBolt extends AckingBolt {
    private static final long serialVersionUID = 1L;

    @Override
    public void execute(Tuple tuple) {
        if (tuple.getLong(0) % 20 != 0) {
            collector.ack(tuple);
        }
    }
}
