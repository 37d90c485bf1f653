package io.stormvane.internal.runtime.pressure;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.stormvane.internal.runtime.Mailbox;
import io.stormvane.internal.runtime.Rig;
import io.stormvane.internal.runtime.WrapperGauge;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.storm.policy.WaitStrategyPark;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicBoltExecutor;
import org.apache.storm.tuple.AddressedTuple;
import org.apache.storm.utils.JCQueue;
import org.junit.jupiter.api.Test;

class PacedBoltTest {
    private final Rig rig = new Rig();

    /** A bolt with Storm's own queue, which the test's thread consumes. */
    private final class Task implements JCQueue.Consumer {
        private final Rig.Witness witness = new Rig.Witness();
        private final PacedBolt bolt;
        private final JCQueue queue;

        Task(int id) {
            TopologyContext context = rig.context(id);
            BasicBoltExecutor inner = new BasicBoltExecutor(new Rig.Echo());
            inner.prepare(rig.conf, context, witness);
            queue = new JCQueue("q", "q", 4096, 0, 1, new WaitStrategyPark(1), "t", "c" + id, List.of(id), 6700, rig.registry);
            bolt = new PacedBolt(inner, Duration.ofMillis(100));
            bolt.watch(Optional.of(new Mailbox(queue, context)), rig.conf, context);
        }

        @Override
        public void accept(Object event) {
            bolt.execute(((AddressedTuple) event).tuple);
        }

        @Override
        public void flush() {
            // It emits nothing.
        }
    }

    @Test
    void ticksOvertakeHeldTuplesWhichAllComeInOrderOnceTheSignalClears() {
        Task a = new Task(1);
        Task b = new Task(2);
        Rig.numbers(0, 1000).forEach(n -> b.queue.tryPublish(new AddressedTuple(2, rig.tuple((Long) n))));
        Rig.await("b to signal", () -> rig.figure(2, WrapperGauge.LOADED_MS) > 200);
        Rig.numbers(0, 300).forEach(n -> a.bolt.execute(rig.tuple((Long) n)));
        a.bolt.execute(rig.tick());
        assertTrue(a.witness.acked.remove("tick") && a.witness.acked.size() < 100, a.witness.acked.toString());

        b.queue.consume(b);
        Rig.await("the rest, with no further input", () -> a.queue.consume(a) >= 0 && a.witness.acked.size() == 300);
        assertEquals(Rig.numbers(0, 300), new ArrayList<>(a.witness.acked));
        assertTrue(rig.figure(1, WrapperGauge.THROTTLED_MS) > 0);
        a.bolt.cleanup();
        b.bolt.cleanup();
    }

    @Test
    void onlyDirectNeighboursCountAndNoneInALoop() {
        assertEquals(Set.of(2), new Neighbours(rig.context(1)).downstream);
        assertEquals(Set.of(), new Neighbours(rig.context(2)).downstream);
    }
}
