package io.stormvane.internal.pressure;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.stormvane.internal.runtime.Rig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongConsumer;
import org.apache.storm.daemon.worker.BackPressureTracker;
import org.apache.storm.policy.WaitStrategyPark;
import org.apache.storm.shade.org.jctools.queues.MpscArrayQueue;
import org.apache.storm.shade.org.jctools.queues.MpscUnboundedArrayQueue;
import org.apache.storm.tuple.AddressedTuple;
import org.apache.storm.utils.JCQueue;
import org.junit.jupiter.api.Test;

class ShortQueueTest {
    private static final long MILLISECOND = 1_000_000;

    private final Rig rig = new Rig();
    private final MpscUnboundedArrayQueue<Object> overflow = new MpscUnboundedArrayQueue<>(16);
    private final List<String> repeated = new ArrayList<>();
    private final Overflow watched = new Overflow(overflow, () -> repeated.add("stop"), () -> repeated.add("go"), MILLISECOND);
    private long nanos;
    private final ShortQueue queue = new ShortQueue(new MpscArrayQueue<>(32768), watched, 100 * MILLISECOND, () -> nanos);

    /** Returns the most that it held in the last second. */
    private int overload(int secs, long nanosEach) {
        int most = 0;
        for (long end = nanos + secs * 1000 * MILLISECOND; nanos < end; nanos += nanosEach) {
            while (queue.offer("tuple")) {
                most = end - nanos < 1000 * MILLISECOND ? Math.max(most, queue.size()) : 0;
            }
            assertEquals("tuple", queue.poll());
        }
        return most;
    }

    private JCQueue stormsQueue(int task) {
        JCQueue storms =
            new JCQueue("q", "receive-queue", 4096, 0, 1, new WaitStrategyPark(1), "t", "c", List.of(task), 6700, rig.registry);
        new BackPressureTracker("w", Map.of(task, storms), rig.registry, Map.of(task, "c"));
        return storms;
    }

    private int fill(JCQueue storms) {
        int count = 0;
        while (storms.tryPublish(new AddressedTuple(1, rig.tuple(count)))) {
            count++;
        }
        return count;
    }

    private static void consume(JCQueue storms, LongConsumer each) {
        storms.consume(new JCQueue.Consumer() {
            @Override
            public void accept(Object tuple) {
                each.accept(((AddressedTuple) tuple).tuple.getLong(0));
            }

            @Override
            public void flush() {
                // It emits nothing.
            }
        });
    }

    @Test
    void itHoldsTheLongestWaitsWorthAsCostsChange() {
        assertEquals(100, overload(5, MILLISECOND), 5);
        assertEquals(10_000, overload(5, MILLISECOND / 100), 500);
        assertEquals(10, overload(200, 10 * MILLISECOND), 1);
        assertEquals(210_000, queue.fullMillis(), 2000);
    }

    @Test
    void otherWorkersMayGoOnBeforeItRunsDryAndSignalsAreRepeated() {
        overload(5, MILLISECOND);
        Rig.numbers(0, 200).forEach(overflow::offer);
        watched.watch();
        for (; !overflow.isEmpty(); nanos += MILLISECOND) {
            queue.poll();
        }
        assertTrue(queue.size() >= 40, "it has " + queue.size());
        for (int i = 0; i < 3 * Overflow.QUIET_WATCHES; i++) {
            watched.watch();
        }
        assertEquals(List.of("stop", "go"), repeated);
    }

    @Test
    void inStormsQueueTicksGetInAndItsGaugesAndLoadFollow() {
        JCQueue storms = stormsQueue(1);
        Pressure.shortenQueue(rig.context(1), Duration.ofMillis(100));
        Pressure.shortenQueue(rig.context(1), Duration.ofMillis(100));
        assertEquals(ShortQueue.LEAST, fill(storms));
        assertTrue(storms.tryPublishDirect(new AddressedTuple(1, rig.tick())));
        assertEquals(1, storms.getQueueLoad());
        assertEquals(ShortQueue.LEAST + 1, rig.registry.getTaskGauges(1).get("receive-queue-population").getValue());
    }

    @Test
    void boltsInLoopsAndThoseWhoseQueueIsNotFoundAreLeftAlone() {
        JCQueue storms = stormsQueue(2);
        Pressure.shortenQueue(rig.context(2), Duration.ofMillis(100));
        assertEquals(4096, fill(storms));
        Pressure.shortenQueue(rig.context(1), Duration.ofMillis(100));
        assertFalse(rig.registry.getTaskGauges(1).containsKey(Pressure.LOADED_GAUGE));
    }

    /** The sender does as Storm's network thread, and the queue is shortened while it sends. */
    @Test
    void noTupleFromAnotherWorkerIsLostOrOvertaken() throws InterruptedException {
        final int count = 300_000;
        JCQueue storms = stormsQueue(1);
        Thread sender = new Thread(() -> {
            Random random = new Random(1);
            for (int n = 0; n < count; n++) {
                AddressedTuple tuple = new AddressedTuple(1, rig.tuple(n));
                if (!storms.isEmptyOverflow() || !storms.tryPublish(tuple)) {
                    storms.tryPublishToOverflow(tuple);
                }
                while (storms.size() > 1 + random.nextInt(2000)) {
                    Thread.yield();
                }
            }
        });
        sender.start();
        Pressure.shortenQueue(rig.context(1), Duration.ofNanos(1));
        List<Object> taken = new ArrayList<>();
        while (sender.isAlive() || storms.size() > 0) {
            consume(storms, taken::add);
            Thread.yield();
        }
        sender.join();
        consume(storms, taken::add);
        assertEquals(Rig.numbers(0, count), taken);
    }
}
