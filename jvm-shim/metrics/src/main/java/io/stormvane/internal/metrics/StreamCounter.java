package io.stormvane.internal.metrics;

import io.stormvane.internal.metrics.wire.Stream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** What one writer emitted on one stream: how many tuples, to which tasks, and of what size. */
final class StreamCounter {
    private static final long NANOS_BETWEEN_SAMPLES = 500_000_000;
    /** Sampling takes at most one part in so many of the thread's time, however large the tuples. */
    private static final int TIME_PER_SAMPLING_TIME = 2000;
    private static final int EMITTED = Padded.FIRST;
    private static final int NEXT_SAMPLE = EMITTED + 1;
    /** Each task's tuples stand so far beyond this as its id says. */
    private static final int DELIVERED = NEXT_SAMPLE + 1;

    private final String id;
    private final Sizer sizer;
    private final int tasks;
    private final long[] counters;
    private long period = 1;
    private long lastSampleNanos = System.nanoTime();
    private long sized;
    private long sizedBytes;

    StreamCounter(String id, int tasksInTopology, Sizer sizer) {
        this.id = id;
        this.sizer = sizer;
        tasks = tasksInTopology;
        counters = Padded.counters(3 + tasks);
        counters[NEXT_SAMPLE] = 1;
    }

    String id() {
        return id;
    }

    long emitted() {
        return counters[EMITTED];
    }

    void count(List<Object> values, Collection<Integer> receivers) {
        if (receivers instanceof ArrayList) {
            // Storm's usual list, read without an iterator.
            ArrayList<Integer> list = (ArrayList<Integer>) receivers;
            for (int i = 0, size = list.size(); i < size; i++) {
                counters[DELIVERED + list.get(i)]++;
            }
        } else {
            countDirect(receivers);
        }
        if (++counters[EMITTED] == counters[NEXT_SAMPLE]) {
            sample(values);
        }
    }

    private void countDirect(Collection<Integer> receivers) {
        for (Integer task : receivers) {
            // A direct tuple whose task does not subscribe goes to null.
            if (task != null) {
                counters[DELIVERED + task]++;
            }
        }
    }

    private void sample(List<Object> values) {
        long began = System.nanoTime();
        int bytes = sizer.size(values);
        long now = System.nanoTime();
        if (bytes >= 0) {
            sized++;
            sizedBytes += bytes;
        }
        double wanted = Math.max(NANOS_BETWEEN_SAMPLES, TIME_PER_SAMPLING_TIME * (now - began));
        // An odd period does not fall in step with tuples whose sizes alternate.
        period = (long) (period * Math.min(4, wanted / Math.max(1, began - lastSampleNanos))) | 1;
        lastSampleNanos = now;
        counters[NEXT_SAMPLE] = emitted() + period;
    }

    /** Adds up counters of the same stream. */
    static Stream sum(String component, List<StreamCounter> counters) {
        Stream sum = new Stream().setComponent(component).setId(counters.get(0).id);
        long[] delivered = new long[counters.get(0).tasks + 1];
        for (StreamCounter counter : counters) {
            sum.setEmitted(sum.getEmitted() + counter.emitted()).setSized(sum.getSized() + counter.sized)
                .setSizedBytes(sum.getSizedBytes() + counter.sizedBytes);
            for (int task = 0; task < delivered.length; task++) {
                delivered[task] += counter.counters[DELIVERED + task];
            }
        }
        return sum.setDelivered(Packed.of(delivered));
    }
}
