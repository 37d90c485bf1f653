package io.stormvane.internal.metrics;

import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.storm.tuple.Tuple;

/**
 * What a bolt executes besides the user's tuples: ticks, checkpoints, and the coordination of Trident's batches.
 * They are few and may take long, and Storm times only one in twenty. A hook learns only of their end. So each is taken
 * to have filled as much of the time since the last callback as the timed ones did.
 */
final class Chores {
    /** Each sample leaves the earlier ones so much of their weight. */
    private static final double KEPT = 0.875;
    /** Until one chore has taken so long, the clock is not read, and each counts for the mean of the samples. */
    private static final int LONG_MILLIS = 5;

    private final LongSupplier clock;
    private final Map<String, Samples> byStream = new HashMap<>();
    private boolean clocked;
    private long lastNanos;
    private volatile double millis;

    Chores(LongSupplier clock) {
        this.clock = clock;
    }

    static boolean include(Tuple tuple) {
        // Ticks come from the system task, whose id is negative.
        return tuple.getSourceTask() < 0 || include(tuple.getSourceStreamId());
    }

    static boolean include(String stream) {
        return !stream.isEmpty() && stream.charAt(0) == '$' && isStorms(stream);
    }

    private static boolean isStorms(String stream) {
        return stream.startsWith("$coord-") || stream.equals("$checkpoint")
            || stream.equals("$batch") || stream.equals("$commit") || stream.equals("$success");
    }

    boolean needEveryTuple() {
        return clocked;
    }

    /** Notes the end of any other tuple. Only the executor's thread calls this and the next. */
    void passed() {
        if (clocked) {
            lastNanos = clock.getAsLong();
        }
    }

    /** The latency is negative unless Storm sampled the tuple. */
    void executed(String stream, long latencyMillis) {
        Samples samples = byStream.computeIfAbsent(stream, id -> new Samples());
        double gapMillis = clocked ? (clock.getAsLong() - lastNanos) / 1e6 : Double.POSITIVE_INFINITY;
        if (latencyMillis >= 0) {
            samples.add(latencyMillis, gapMillis);
            clocked |= latencyMillis >= LONG_MILLIS;
            millis += latencyMillis;
        } else if (samples.millis > 0) {
            millis += samples.estimate(gapMillis);
        }
        passed();
    }

    long millis() {
        return (long) millis;
    }

    private static final class Samples {
        private double count;
        private double millis;
        /** Of those whose gap is known: their time, and their gaps. */
        private double filledMillis;
        private double gapMillis;

        void add(double took, double gap) {
            count = KEPT * count + 1;
            millis = KEPT * millis + took;
            if (Double.isFinite(gap)) {
                filledMillis = KEPT * filledMillis + Math.min(took, gap);
                gapMillis = KEPT * gapMillis + gap;
            }
        }

        double estimate(double gap) {
            return gapMillis >= LONG_MILLIS ? gap * filledMillis / gapMillis : Math.min(gap, millis / count);
        }
    }
}
