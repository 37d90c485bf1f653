package io.stormvane.internal.lab;

import io.stormvane.internal.runtime.BoltWrapper;
import io.stormvane.internal.runtime.SpoutWrapper;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.storm.executor.Executor;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.topology.IRichSpout;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.JCQueue;

/** Goes round a component's wrapper while the file in lab.wrappers.off exists, so that one JVM can be measured with and without it. */
final class WrapperSwitch {
    private static final AtomicBoolean FOLLOWING = new AtomicBoolean();
    private static volatile boolean off;

    private WrapperSwitch() {
    }

    private static void follow(Map<String, Object> conf) {
        Path file = Path.of(conf.get("lab.wrappers.off").toString());
        if (!FOLLOWING.getAndSet(true)) {
            Executors.newScheduledThreadPool(1).scheduleWithFixedDelay(() -> off = Files.exists(file), 0, 20, TimeUnit.MILLISECONDS);
        }
    }

    static final class Spout extends SpoutWrapper {
        private static final long serialVersionUID = 1L;

        private final IRichSpout plain;

        Spout(IRichSpout plain, IRichSpout wrapped) {
            super(wrapped);
            this.plain = plain;
        }

        @Override
        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector collector) {
            follow(conf);
            inner.open(conf, context, collector);
        }

        @Override
        public void nextTuple() {
            (off ? plain : inner).nextTuple();
        }

        @Override
        public void close() {
            inner.close();
        }
    }

    static final class Bolt extends BoltWrapper {
        private static final long serialVersionUID = 1L;

        private final IRichBolt plain;
        private transient Object queue;
        private transient Object storms;
        private transient Object ours;
        private transient boolean wasOff;

        Bolt(IRichBolt plain, IRichBolt wrapped) {
            super(wrapped);
            this.plain = plain;
        }

        @Override
        public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector collector) {
            follow(conf);
            try {
                Object delegate = open(OutputCollector.class, "delegate").get(collector);
                queue = ((Executor) open(delegate.getClass(), "executor").get(delegate)).getReceiveQueue();
                storms = open(JCQueue.class, "recvQueue").get(queue);
                inner.prepare(conf, context, collector);
                ours = open(JCQueue.class, "recvQueue").get(queue);
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException("this Storm keeps its queues elsewhere", e);
            }
        }

        /** The few tuples that are in the short queue when it is taken out wait there for its next turn. */
        @Override
        public void execute(Tuple tuple) {
            if (wasOff != off) {
                wasOff = !wasOff;
                try {
                    open(JCQueue.class, "recvQueue").set(queue, wasOff ? storms : ours);
                } catch (ReflectiveOperationException e) {
                    throw new IllegalStateException(e);
                }
            }
            (wasOff ? plain : inner).execute(tuple);
        }

        private static Field open(Class<?> type, String name) throws NoSuchFieldException {
            Field field = type.getDeclaredField(name);
            field.setAccessible(true);
            return field;
        }

        @Override
        public void cleanup() {
            inner.cleanup();
        }
    }
}
