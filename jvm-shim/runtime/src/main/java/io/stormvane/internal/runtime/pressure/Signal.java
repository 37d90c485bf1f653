package io.stormvane.internal.runtime.pressure;

/** What an executor asks of those that feed it, in each period. Of several, the last in this order counts. */
enum Signal {
    /** Speed up by a step. It is also what silence means. */
    CLEAR,
    HOLD,
    /** Slow down by a step. */
    SLOW;

    Signal or(Signal other) {
        return compareTo(other) >= 0 ? this : other;
    }
}
