package io.stormvane.internal.lab;

import io.stormvane.internal.runtime.BoltWrapper;
import io.stormvane.internal.runtime.SpoutWrapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.topology.IRichSpout;
import org.apache.storm.tuple.Tuple;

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

        Bolt(IRichBolt plain, IRichBolt wrapped) {
            super(wrapped);
            this.plain = plain;
        }

        @Override
        public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector collector) {
            follow(conf);
            inner.prepare(conf, context, collector);
        }

        @Override
        public void execute(Tuple tuple) {
            (off && tuple.getSourceTask() >= 0 ? plain : inner).execute(tuple);
        }

        @Override
        public void cleanup() {
            inner.cleanup();
        }
    }
}
