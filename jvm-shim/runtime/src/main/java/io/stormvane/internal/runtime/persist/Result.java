package io.stormvane.internal.runtime.persist;

import java.util.List;

/** One tuple's values on their way to the store. */
final class Result {
    final List<Object> values;
    final long bornNanos = System.nanoTime();
    /** Its place in the queue. */
    long number;
    /** The inputs that wait for it. None do once it is safe. */
    List<PendingAcks.Hold> acks;

    Result(List<Object> values, List<PendingAcks.Hold> acks) {
        this.values = values;
        this.acks = acks;
    }
}
