package io.stormvane.internal.metrics;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.stormvane.internal.metrics.wire.Report;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProcessProbeTest {
    @Test
    void liveHeapHasWhatWasPromotedSinceTheLastFullCollection() {
        final int chunk = 1 << 14;
        final int chunks = 1 << 12;
        System.gc();
        List<byte[]> kept = new ArrayList<>();
        for (int i = 0; i < 64 * chunks; i++) {
            byte[] bytes = new byte[chunk];
            if (i < chunks) {
                kept.add(bytes);
            } else {
                kept.set(0, bytes);
            }
        }
        Report report = new Report();
        ProcessProbe.addTo(report);
        assertTrue(report.getLiveHeapBytes() >= (long) chunk * kept.size(), () -> "it reports " + report.getLiveHeapBytes());
    }
}
