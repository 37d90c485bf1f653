package io.stormvane.internal.runtime.persist;

import io.stormvane.internal.runtime.Rig;
import io.stormvane.runtime.DelayedPersistence;
import io.stormvane.runtime.RejectedException;
import io.stormvane.runtime.Store;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.apache.storm.topology.IRichBolt;

/** A bolt whose results go to a store that can be down, and that rejects negative numbers. */
@SuppressWarnings("serial")
final class Shop implements Store {
    final Rig rig = new Rig();
    final Rig.Witness witness = new Rig.Witness();
    final List<Object> stored = new CopyOnWriteArrayList<>();
    final List<Integer> batches = new CopyOnWriteArrayList<>();
    final IRichBolt bolt;
    volatile boolean down;

    Shop(UnaryOperator<DelayedPersistence> settings) {
        bolt = settings.apply(new DelayedPersistence(this)).bolt(new Rig.Echo());
        bolt.prepare(rig.conf, rig.context(2), witness);
    }

    void sell(long from, long end) {
        Rig.numbers(from, end).forEach(n -> bolt.execute(rig.tuple((Long) n)));
    }

    @Override
    public void write(List<List<Object>> results) throws IOException, RejectedException {
        if (down) {
            throw new IOException("down");
        } else if (results.stream().anyMatch(values -> (Long) values.get(0) < 0)) {
            throw new RejectedException("negative", null);
        }
        batches.add(results.size());
        results.forEach(stored::addAll);
    }
}
