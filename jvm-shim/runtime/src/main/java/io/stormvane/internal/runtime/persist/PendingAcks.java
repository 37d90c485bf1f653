package io.stormvane.internal.runtime.persist;

import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.task.IOutputCollector;
import org.apache.storm.tuple.Tuple;

/** Keeps back the ack of each input that has a result which is not safe yet. */
final class PendingAcks {
    private final IOutputCollector collector;
    private final Map<Tuple, Hold> byInput = new IdentityHashMap<>();

    /** One input. */
    static final class Hold {
        private final Tuple input;
        private int unsafe;
        private boolean ackedByBolt;
        private boolean failed;

        Hold(Tuple input) {
            this.input = input;
        }
    }

    PendingAcks(IOutputCollector collector) {
        this.collector = collector;
    }

    synchronized Result hold(Collection<Tuple> anchors, List<Object> values) {
        List<Hold> acks = new ArrayList<>(1);
        for (Tuple anchor : anchors == null ? List.<Tuple>of() : anchors) {
            Hold hold = byInput.computeIfAbsent(anchor, Hold::new);
            hold.unsafe++;
            acks.add(hold);
        }
        return new Result(values, acks);
    }

    synchronized void ack(Tuple input) {
        Hold hold = byInput.get(input);
        if (hold == null) {
            collector.ack(input);
        } else {
            hold.ackedByBolt = true;
            conclude(hold);
        }
    }

    synchronized void fail(Tuple input) {
        byInput.remove(input);
        collector.fail(input);
    }

    /** Does nothing the second time. Says whether any input was still waiting for the result. */
    synchronized boolean settle(Result result, boolean safe) {
        List<Hold> acks = result.acks;
        result.acks = List.of();
        for (Hold hold : acks) {
            hold.unsafe--;
            hold.failed |= !safe;
            conclude(hold);
        }
        return !acks.isEmpty();
    }

    private void conclude(Hold hold) {
        // A bolt that does not ack must not make this grow.
        boolean over = hold.unsafe == 0 && (hold.ackedByBolt || !hold.failed);
        if (!over || !byInput.remove(hold.input, hold) || !hold.ackedByBolt) {
            return;
        }
        if (hold.failed) {
            collector.fail(hold.input);
        } else {
            collector.ack(hold.input);
        }
    }
}
