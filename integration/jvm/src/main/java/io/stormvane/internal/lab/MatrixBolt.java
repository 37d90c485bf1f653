package io.stormvane.internal.lab;

import java.nio.ByteBuffer;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** Emits a random matrix of the given size, row by row. A heavy diagonal makes sure that it has an inverse. */
final class MatrixBolt extends LabBolt {
    private static final long serialVersionUID = 1L;

    MatrixBolt() {
        super("size", "cells");
    }

    @Override
    public void execute(Tuple tuple, BasicOutputCollector collector) {
        int size = tuple.getInteger(0);
        ByteBuffer cells = ByteBuffer.allocate(size * size * Double.BYTES);
        for (int cell = 0; cell < size * size; cell++) {
            cells.putDouble(ThreadLocalRandom.current().nextDouble() + (cell % (size + 1) == 0 ? size : 0));
        }
        collector.emit(new Values(size, cells.array()));
    }
}
