package io.stormvane.internal.pressure;

/** A rate that forgets what lies far back. */
final class RecentRate {
    private final double memoryNanos;
    private double count;
    private double nanos;

    RecentRate(long memoryNanos) {
        this.memoryNanos = memoryNanos;
    }

    /** Returns the rate, a second. No stretch counts for longer than the memory, so that one pause does not wipe out the rest. */
    double add(long more, long tookNanos) {
        double took = Math.max(1, Math.min(tookNanos, memoryNanos));
        double kept = memoryNanos / (memoryNanos + took);
        count = kept * count + more * took / Math.max(1, tookNanos);
        nanos = kept * nanos + took;
        return 1e9 * count / nanos;
    }
}
