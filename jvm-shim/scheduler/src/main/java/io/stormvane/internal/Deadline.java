package io.stormvane.internal;

import java.util.concurrent.TimeUnit;

/** A moment on the monotonic clock. */
final class Deadline {
    private final long nanoTime;

    private Deadline(long nanoTime) {
        this.nanoTime = nanoTime;
    }

    static Deadline in(long millis) {
        return new Deadline(System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis));
    }

    /** At least 1, because sockets take a timeout of 0 as none. */
    int millisLeft() {
        return (int) Math.max(1, TimeUnit.NANOSECONDS.toMillis(nanoTime - System.nanoTime()));
    }

    boolean passed() {
        return System.nanoTime() - nanoTime >= 0;
    }
}
