package io.stormvane.internal.lab;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** Inverts a matrix by Gauss-Jordan elimination, in place. */
final class InverseBolt extends LabBolt {
    private static final long serialVersionUID = 1L;

    InverseBolt() {
        super("inverse");
    }

    @Override
    public void execute(Tuple tuple, BasicOutputCollector collector) {
        int size = tuple.getInteger(0);
        DoubleBuffer cells = ByteBuffer.wrap(tuple.getBinary(1)).asDoubleBuffer();
        double[][] rows = new double[size][size];
        for (double[] row : rows) {
            cells.get(row);
        }
        for (int pivot = 0; pivot < size; pivot++) {
            double scale = 1 / rows[pivot][pivot];
            rows[pivot][pivot] = 1;
            for (int column = 0; column < size; column++) {
                rows[pivot][column] *= scale;
            }
            for (int row = 0; row < size; row++) {
                if (row != pivot) {
                    eliminate(rows[row], rows[pivot], pivot);
                }
            }
        }
        collector.emit(new Values((Object) rows));
    }

    private static void eliminate(double[] row, double[] pivotRow, int pivot) {
        double factor = row[pivot];
        row[pivot] = 0;
        for (int column = 0; column < row.length; column++) {
            row[column] -= factor * pivotRow[column];
        }
    }
}
