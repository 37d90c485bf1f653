package io.stormvane.internal.runtime.pressure;

import java.util.Arrays;
import java.util.concurrent.TimeUnit;

/** A signal as it stands in ZooKeeper: the format's version, the signal's ordinal, and a count that changes with each write. */
final class StoredSignal {
    static final long RENEWAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A dead sender's node lasts as long as its session, but nobody renews it. That takes no clock but the reader's. */
    private static final long LIFETIME_NANOS = 3 * RENEWAL_NANOS;
    private static final byte VERSION = 1;

    private final byte[] content;
    private final long sinceNanos;

    StoredSignal(byte[] content, long sinceNanos) {
        this.content = content;
        this.sinceNanos = sinceNanos;
    }

    static byte[] encode(Signal signal, int count) {
        return new byte[] {VERSION, (byte) signal.ordinal(), (byte) (count >> 8), (byte) count};
    }

    /** Keeps its age if it is read again unchanged. */
    StoredSignal renewedBy(StoredSignal later) {
        return Arrays.equals(content, later.content) ? this : later;
    }

    Signal signalAt(long nanos) {
        boolean readable = content.length > 1 && content[0] == VERSION && content[1] >= 0 && content[1] < Signal.values().length;
        return readable && nanos - sinceNanos < LIFETIME_NANOS ? Signal.values()[content[1]] : Signal.CLEAR;
    }
}
