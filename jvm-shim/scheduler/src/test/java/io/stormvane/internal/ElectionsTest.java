package io.stormvane.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.apache.storm.metric.StormMetricsRegistry;
import org.junit.jupiter.api.Test;

class ElectionsTest {
    @Test
    void freezeCountsThoughNimbusHasNoticedNothing() throws InterruptedException {
        StormMetricsRegistry registry = new StormMetricsRegistry();
        Elections elections = new Elections(registry);
        registry.registerMeter("nimbus:num-gained-leadership").mark();
        registry.registerMeter("nimbus:num-lost-leadership").mark();
        assertEquals(2, elections.count());
        // Nothing ticks, as in a frozen process.
        Thread.sleep(2100);
        assertEquals(3, elections.count());
        assertEquals(3, elections.count());
    }
}
