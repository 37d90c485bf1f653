package io.stormvane.internal.runtime.persist;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The bounded queue. A result stays in it until the store has it, even if Memcached has it too. */
final class Backlog {
    /** Room that only adopted results get, or a busy bolt would keep them out for ever. */
    static final int RESERVE = 500;

    private static final long LONGEST_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final QueueSettings settings;
    private final Result[] ring;
    private long first;
    private long next;
    private boolean followerWaits;

    Backlog(QueueSettings settings) {
        this.settings = settings;
        ring = new Result[settings.capacity + RESERVE];
    }

    synchronized int size() {
        return (int) (next - first);
    }

    /** Is the number of the oldest result that is not stored. */
    synchronized long first() {
        return first;
    }

    synchronized boolean offer(Result result, long waitMillis) throws InterruptedException {
        if (size() >= settings.capacity && waitMillis > 0) {
            wait(waitMillis);
        }
        return size() < settings.capacity && adopt(result);
    }

    synchronized boolean adopt(Result result) {
        if (size() == ring.length) {
            return false;
        }
        result.number = next++;
        ring[(int) (result.number % ring.length)] = result;
        if (size() == 1 || size() == settings.length || followerWaits) {
            followerWaits = false;
            notifyAll();
        }
        return true;
    }

    /** Returns the oldest results if they are due, and else, after a while, none. */
    synchronized List<Result> awaitBatch() throws InterruptedException {
        TimeUnit.NANOSECONDS.timedWait(this, Math.min(LONGEST_WAIT_NANOS, nanosUntilDue()));
        return nanosUntilDue() > 0 ? List.of() : oldest();
    }

    private long nanosUntilDue() {
        if (size() >= settings.length) {
            return 0;
        }
        return size() == 0 ? Long.MAX_VALUE : ring[(int) (first % ring.length)].bornNanos + settings.ageNanos - System.nanoTime();
    }

    synchronized List<Result> oldest() {
        return from(first, settings.length);
    }

    synchronized void removeOldest(int count) {
        for (int i = 0; i < count; i++) {
            ring[(int) (first++ % ring.length)] = null;
        }
        notifyAll();
    }

    /** Waits a while if there is none from that number on. */
    synchronized List<Result> awaitFrom(long number, int most) throws InterruptedException {
        if (Math.max(number, first) >= next) {
            followerWaits = true;
            TimeUnit.NANOSECONDS.timedWait(this, LONGEST_WAIT_NANOS);
        }
        return from(number, most);
    }

    synchronized List<Result> from(long number, int most) {
        List<Result> results = new ArrayList<>();
        for (long n = Math.max(number, first); n < next && results.size() < most; n++) {
            results.add(ring[(int) (n % ring.length)]);
        }
        return results;
    }
}
