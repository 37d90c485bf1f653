package io.stormvane.internal.lab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Selector;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Tuple;

/** Acks each tuple a while later from an event loop, as the client of a database does, however many are under way. */
final class AsyncBolt extends AckingBolt {
    private static final long serialVersionUID = 1L;
    private static final long ANSWER_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private transient Queue<Map.Entry<Long, Tuple>> asked;

    @Override
    void start(Map<String, Object> conf, TopologyContext context) {
        asked = new ConcurrentLinkedQueue<>();
        daemon(this::answer);
    }

    private void answer() {
        try (Selector selector = Selector.open()) {
            while (!Thread.interrupted()) {
                selector.select(1);
                while (!asked.isEmpty() && System.nanoTime() - asked.peek().getKey() >= ANSWER_NANOS) {
                    collector.ack(asked.poll().getValue());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void execute(Tuple tuple) {
        asked.add(Map.entry(System.nanoTime(), tuple));
    }
}
