package io.stormvane.internal.metrics;

import io.stormvane.internal.metrics.wire.Latencies;
import java.util.function.LongSupplier;

/**
 * The complete latencies of one spout executor. Storm times a sample, in whole milliseconds, and only from when an acker
 * first hears of the tuple. So each emit is timed here too. A hook is not told which emit an ack belongs to, and
 * takes them in order: the optimizer checks that against Storm's sample. Only the executor's thread writes.
 */
final class Completions {
    private static final int BUCKETS = 256;
    private static final double BUCKETS_PER_LOG = 8 / Math.log(2);
    private static final int MARKS = 1024;
    /** At high rates one emit is timed for many, about so far apart. */
    private static final long NANOS_PER_MARK = 200_000;
    private static final int MARKS_PER_STRIDE = 64;

    private final LongSupplier clock;
    private final long[] sampled = new long[BUCKETS];
    private final long[] inOrder = new long[BUCKETS];
    /** A ring of the timed emits that have yet to end: the place of each in line, and its time. */
    private final long[] places = new long[MARKS];
    private final long[] nanos = new long[MARKS];
    private long marked;
    private long unmarked;
    private long started;
    private long ended;
    private long nextMark = 1;
    private long lastTimed;
    private long stride = 1;
    private long strideSinceNanos;

    Completions(LongSupplier clock) {
        this.clock = clock;
        strideSinceNanos = clock.getAsLong();
    }

    void start() {
        if (++started == nextMark) {
            mark();
        }
    }

    private void mark() {
        long now = clock.getAsLong();
        if (marked - unmarked < MARKS) {
            places[slot(marked)] = started;
            nanos[slot(marked++)] = now;
        }
        if (marked % MARKS_PER_STRIDE == 0 || now - strideSinceNanos > 1_000_000_000) {
            long byRate = stride * MARKS_PER_STRIDE * NANOS_PER_MARK / Math.max(1, now - strideSinceNanos);
            stride = Math.max(Math.min(byRate, 2 * stride), 2 * (started - ended) / MARKS) | 1;
            strideSinceNanos = now;
        }
        nextMark = started + stride;
    }

    /** The latency is negative unless Storm sampled the tuple. Without ackers nothing has started, and nothing is counted. */
    void end(boolean acked, long latencyMillis) {
        if (ended == started) {
            return;
        }
        if (acked && latencyMillis >= 0) {
            sampled[bucket(1e3 * latencyMillis)]++;
        }
        if (++ended == places[slot(unmarked)]) {
            long took = clock.getAsLong() - nanos[slot(unmarked++)];
            inOrder[bucket(took / 1e3)] += acked ? ended - lastTimed : 0;
            lastTimed = ended;
        }
    }

    private static int slot(long mark) {
        return (int) (mark % MARKS);
    }

    private static int bucket(double micros) {
        return (int) Math.min(BUCKETS - 1, 1 + BUCKETS_PER_LOG * Math.log(Math.max(1, micros)));
    }

    Latencies read() {
        return new Latencies().setSampled(Packed.of(sampled)).setInOrder(Packed.of(inOrder));
    }
}
