package io.stormvane.internal.runtime.replay;

import java.util.TreeSet;

/** One partition's records between being read and being done with. They end in any order, and only a gapless run is committed. */
final class OffsetTracker {
    private final TreeSet<Long> open = new TreeSet<>();
    private long next = -1;
    private volatile boolean revoked;

    synchronized void begin(long offset) {
        open.add(offset);
        next = offset + 1;
    }

    synchronized void end(long offset) {
        open.remove(offset);
    }

    synchronized int open() {
        return open.size();
    }

    /** Is negative until a record was read. */
    synchronized long committable() {
        return open.isEmpty() ? next : open.first();
    }

    void revoke() {
        revoked = true;
    }

    boolean isRevoked() {
        return revoked;
    }
}
