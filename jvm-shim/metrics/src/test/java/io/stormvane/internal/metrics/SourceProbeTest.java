package io.stormvane.internal.metrics;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import com.codahale.metrics.Gauge;
import io.stormvane.internal.metrics.wire.Executor;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class SourceProbeTest {
    private final Map<String, Gauge<?>> gauges = new HashMap<>();
    private final SourceProbe probe = new SourceProbe(true);

    private void partition(int number, long committed, long emitted, long end) {
        String name = "kafkaOffset.topic/partition_" + number;
        gauges.put(name + "/spoutLag", () -> end - committed);
        gauges.put(name + "/latestCompletedOffset", () -> committed);
        gauges.put(name + "/latestEmittedOffset", () -> emitted);
        gauges.put(name + "/latestTimeOffset", () -> end);
    }

    private Executor readAt(int second) {
        long nanos = TimeUnit.SECONDS.toNanos(second);
        probe.read(gauges, () -> nanos);
        Executor executor = new Executor();
        probe.addTo(executor, nanos);
        return executor;
    }

    @Test
    void lagIsWhatWasNotEmittedWhateverWasCommitted() {
        partition(0, 100, 899, 1000);
        partition(1, 500, 0, 520);
        partition(2, 0, 0, 0);
        assertEquals(new Executor().setPartitions(3).setLag(120), readAt(0));
    }

    @Test
    void inputRateNeedsTwoReadingsOfTheSamePartitions() {
        partition(0, 0, 99, 100);
        partition(1, 0, 99, 100);
        assertFalse(readAt(0).isSetInputRate());
        partition(0, 0, 99, 300);
        assertEquals(100, readAt(2).getInputRate());
        gauges.put("kafkaOffset.topic/partition_1/latestEmittedOffset", () -> {
            throw new IllegalStateException("revoked");
        });
        assertEquals(new Executor().setPartitions(1).setLag(200), readAt(4));
    }

    @Test
    void silentBrokerLeavesTheLastReadingUntilItIsStale() {
        partition(0, 50, 59, 100);
        readAt(0);
        partition(0, 50, 59, 0);
        assertEquals(40, readAt(2).getLag());
        assertEquals(new Executor(), readAt(61));
    }

    @Test
    void kafkaSpoutWithoutGaugesReadsNoPartitions() {
        assertEquals(new Executor().setPartitions(0), readAt(0));
    }
}
