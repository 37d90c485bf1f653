package io.stormvane.internal.metrics;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.codahale.metrics.Gauge;
import io.stormvane.MetricsHook;
import io.stormvane.internal.metrics.wire.Executor;
import io.stormvane.internal.metrics.wire.Report;
import io.stormvane.internal.metrics.wire.Stream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.storm.generated.Bolt;
import org.apache.storm.generated.ComponentCommon;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.generated.Grouping;
import org.apache.storm.generated.NullStruct;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.hooks.info.EmitInfo;
import org.apache.storm.metrics2.StormMetricRegistry;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.utils.Utils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A worker that has one executor of "split", with tasks 1 and 2. Tasks 3 and 4 are elsewhere. */
@Timeout(120)
class ProbeTest {
    private final Map<String, Object> conf = Utils.readDefaultConfig();
    private final StormMetricRegistry registry = new StormMetricRegistry();
    private final Map<String, Object> executorData = new HashMap<>();
    private WorkerProbe worker;
    private TaskProbe probe;

    private TopologyContext context(int task) {
        ComponentCommon split = new ComponentCommon(
            Map.of(new GlobalStreamId("count", "$checkpoint"), Grouping.all(new NullStruct())), Map.of());
        return new TopologyContext(new StormTopology(Map.of(), Map.of("split", new Bolt(null, split)), Map.of()), conf,
            Map.of(-1, "__system", 1, "split", 2, "split", 3, "count", 4, "count"), Map.of(), Map.of(), Map.of(), "t-1", "", "", task, 6700,
            List.of(-1, 1, 2), Map.of(), Map.of(), executorData, Map.of(), new AtomicBoolean(), registry);
    }

    @BeforeEach
    void attach() {
        assertNull(WorkerProbe.attach(conf, context(-1), complete -> worker = complete));
        probe = WorkerProbe.attach(conf, context(1), complete -> worker = complete);
        assertNull(worker, "reports begin only once every task is there");
        WorkerProbe.attach(conf, context(2), complete -> worker = complete);
        worker.prepareSizer();
    }

    @AfterEach
    void close() {
        probe.close();
    }

    private Report report() {
        return worker.report("host", new NodeProbe(Path.of("/nowhere"), true));
    }

    private void emit(int times, Object value, int task) {
        for (int i = 0; i < times; i++) {
            probe.emitted("default", List.of(value), new ArrayList<>(List.of(task)));
        }
    }

    @Test
    void countsAreExactWhicheverThreadsEmit() throws InterruptedException {
        probe.executed(Tuples.USERS, 7L);
        probe.executed(Tuples.USERS, -1L);
        List<Thread> others = List.of(new Thread(() -> emit(50_000, "word", 4)), new Thread(() -> emit(50_000, "word", 4)));
        others.forEach(Thread::start);
        emit(300, "word", 3);
        for (Thread other : others) {
            other.join();
        }
        Executor executor = report().getExecutors().get(0);
        assertEquals(List.of(1, 2), List.of(executor.getFirstTask(), executor.getLastTask()));
        assertEquals(List.of(2L, 1L, 7L, 100_300L),
            List.of(executor.getExecuted(), executor.getTimed(), executor.getTimedMillis(), executor.getEmitted()));
        assertTrue(executor.getCpuNanos() > 0);
        Stream stream = report().getStreams().get(0);
        // Task 3 has 300, and the next 100,000.
        assertArrayEquals(new byte[] {3, (byte) 0xac, 2, 1, (byte) 0xa0, (byte) 0x8d, 6}, stream.getDelivered());
        assertEquals(7, (double) stream.getSizedBytes() / stream.getSized(), 2);
        assertTrue(stream.getSized() < 100, "sizes are only sampled");
    }

    @Test
    void choresAreLeftOutOfCountsAndTimedByTheirSamples() {
        for (String stream : List.of("$checkpoint", "$coord-bg0", "$batch", "$commit", "$success")) {
            probe.executed(Tuples.of(3, stream), -1L);
            probe.acked(Tuples.of(3, stream), 5L);
            probe.failed(Tuples.of(3, stream));
            probe.emitted(stream, List.of(), List.of(3));
        }
        probe.executed(Tuples.of(-1, "__tick"), 3L);
        probe.executed(Tuples.of(-1, "__tick"), -1L);
        probe.executed(Tuples.of(3, "$prices"), -1L);
        probe.acked(Tuples.of(3, "$prices"), 900L);
        Executor e = report().getExecutors().get(0);
        assertEquals(List.of(1L, 1L, 0L, 0L), List.of(e.getExecuted(), e.getAcked(), e.getFailed(), e.getEmitted()));
        assertEquals(List.of(6L, 1L, 900L), List.of(e.getChoreMillis(), e.getProcessed(), e.getProcessedMillis()));
    }

    @Test
    void theCpuOfASubprocessCountsForItsExecutor() throws IOException, InterruptedException {
        probe.executed(Tuples.USERS, null);
        Process process = new ProcessBuilder("sh", "-c", "while :; do :; done").start();
        try {
            while (report().getExecutors().get(0).getSubprocessNanos() < 50_000_000) {
                Thread.sleep(20);
            }
        } finally {
            process.destroyForcibly().waitFor();
        }
        assertTrue(report().getExecutors().get(0).getSubprocessNanos() >= 50_000_000, "what has ended stays counted");
    }

    @Test
    void anySpoutCanTellItsLag() {
        context(1).registerGauge("spout-lag", () -> 30);
        context(2).registerGauge("spout-lag", () -> 12L);
        worker.readLag();
        Executor executor = report().getExecutors().get(0);
        assertEquals(42, executor.getLag());
        assertFalse(executor.isSetPartitions(), "partitions would bound its executors");
        assertFalse(executor.isSetWrappers());
    }

    @Test
    void nothingIsThrownIntoTheTopology() {
        emit(10, new Object(), 3);
        probe.emitted("direct", List.of(), Collections.singletonList(null));
        assertDoesNotThrow(() -> probe.emitted("default", null, List.of(9999)));
        assertDoesNotThrow(() -> probe.emitted("default", null, null));
        Stream unserializable = stream("default");
        assertEquals(List.of(10L, 0L), List.of(unserializable.getEmitted(), unserializable.getSized()));
        assertEquals(0, stream("direct").getDelivered().length);

        MetricsHook unprepared = new MetricsHook();
        assertDoesNotThrow(() -> unprepared.prepare(conf, null));
        assertDoesNotThrow(() -> unprepared.emit(new EmitInfo(List.of(), "default", 1, List.of(3))));
        assertDoesNotThrow(unprepared::cleanup);
    }

    private Stream stream(String id) {
        return report().getStreams().stream().filter(stream -> stream.getId().equals(id)).findFirst().orElseThrow();
    }

    @Test
    void lagIsSummedOverPartitionsAndUnknownWithoutAGauge() {
        worker.readLag();
        assertFalse(report().getExecutors().get(0).isSetLag());
        context(1).registerGauge("topic/partition_0/spoutLag", () -> 30L);
        context(2).registerGauge("topic/partition_1/spoutLag", () -> 12L);
        context(2).registerGauge("topic/totalSpoutLag", () -> 42L);
        context(2).registerGauge("topic/partition_2/spoutLag", () -> {
            throw new IllegalStateException("revoked");
        });
        SharedConsumer old = new SharedConsumer();
        context(2).registerGauge("topic/partition_3/spoutLag", old.gauge());
        worker.readLag();
        assertEquals(42, report().getExecutors().get(0).getLag());
        assertFalse(old.consumerSupplier.get(), "a gauge that uses the spout's consumer is left alone");
    }

    /** Has the shape of Storm 2.6's Kafka metrics. */
    private static final class SharedConsumer {
        private final AtomicBoolean consumerSupplier = new AtomicBoolean();

        Gauge<Long> gauge() {
            return new Gauge<>() {
                @Override
                public Long getValue() {
                    consumerSupplier.set(true);
                    return 1L;
                }
            };
        }
    }
}
