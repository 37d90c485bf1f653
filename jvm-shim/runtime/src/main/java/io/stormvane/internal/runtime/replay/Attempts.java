package io.stormvane.internal.runtime.replay;

/** Counts a failure against a tuple only if another succeeded since its last. In an outage, sound tuples fail too. */
final class Attempts {
    private boolean anySucceeded;
    private long successNanos;

    void succeeded(long nanos) {
        anySucceeded = true;
        successNanos = nanos;
    }

    /** Takes the failures that counted so far, and the time of the last. */
    int failuresAfter(int failures, long sinceNanos) {
        return anySucceeded && successNanos - sinceNanos >= 0 ? failures + 1 : failures;
    }
}
