package io.stormvane.internal.lab;

import io.stormvane.runtime.Store;
import java.util.List;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.Utils;

/** Takes 2 ms for a write, and 1 ms more for each hundred results in it. */
final class SlowStore implements Store {
    private static final long serialVersionUID = 1L;

    @Override
    public void write(List<List<Object>> results) {
        Utils.sleep(2 + results.size() / 100);
    }

    /** Writes each tuple as it comes. */
    static final class Writing extends LabBolt {
        private static final long serialVersionUID = 1L;

        private final SlowStore store = new SlowStore();

        @Override
        public void execute(Tuple tuple, BasicOutputCollector collector) {
            store.write(List.of(tuple.getValues()));
        }
    }
}
