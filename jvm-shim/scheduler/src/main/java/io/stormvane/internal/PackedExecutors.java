package io.stormvane.internal;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.apache.storm.scheduler.ExecutorDetails;

/** The bridge's form of a list of executors. */
final class PackedExecutors {
    private PackedExecutors() {
    }

    /** In task order. */
    static byte[] pack(Collection<ExecutorDetails> executors) {
        long[] ranges = new long[executors.size()];
        int next = 0;
        for (ExecutorDetails executor : executors) {
            ranges[next++] = (long) executor.getStartTask() << Integer.SIZE | Integer.toUnsignedLong(executor.getEndTask());
        }
        Arrays.sort(ranges);
        ByteBuffer packed = ByteBuffer.allocate(ranges.length * Long.BYTES);
        packed.asLongBuffer().put(ranges);
        return packed.array();
    }

    /** Takes null as none, and leaves out stray bytes at the end. */
    static List<ExecutorDetails> unpack(byte[] packed) {
        List<ExecutorDetails> executors = new ArrayList<>();
        for (ByteBuffer rest = ByteBuffer.wrap(packed == null ? new byte[0] : packed); rest.remaining() >= Long.BYTES;) {
            executors.add(new ExecutorDetails(rest.getInt(), rest.getInt()));
        }
        return executors;
    }
}
