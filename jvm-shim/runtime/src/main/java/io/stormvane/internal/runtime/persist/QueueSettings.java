package io.stormvane.internal.runtime.persist;

import java.io.Serializable;
import java.time.Duration;

/** When a queue is flushed, and how much it holds. */
public final class QueueSettings implements Serializable {
    private static final long serialVersionUID = 1L;

    final int length;
    final long ageNanos;
    final int capacity;

    public QueueSettings(int length, Duration age, int capacity) {
        if (length > capacity) {
            throw new IllegalArgumentException("a queue with a capacity of " + capacity + " never reaches the length " + length);
        }
        this.length = length;
        ageNanos = age.toNanos();
        this.capacity = capacity;
    }
}
