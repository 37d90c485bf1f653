package io.stormvane.internal.metrics;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The streams that one writer emits on. */
final class Outputs {
    /** Beyond so many, hashing an id is faster than looking at each. */
    private static final int SCANNED = 8;

    private final int tasksInTopology;
    private final Sizer sizer;
    private final Map<String, StreamCounter> byId = new HashMap<>();
    private volatile StreamCounter[] streams = {};

    Outputs(int tasksInTopology, Sizer sizer) {
        this.tasksInTopology = tasksInTopology;
        this.sizer = sizer;
    }

    StreamCounter stream(String id) {
        StreamCounter[] known = streams;
        // An id is nearly always a constant, and so the very same object each time.
        for (int i = 0; i < known.length && i < SCANNED; i++) {
            if (known[i].id() == id) {
                return known[i];
            }
        }
        StreamCounter stream = byId.get(id);
        return stream == null ? add(id) : stream;
    }

    private StreamCounter add(String id) {
        StreamCounter stream = new StreamCounter(id, tasksInTopology, sizer);
        StreamCounter[] more = Arrays.copyOf(streams, streams.length + 1);
        more[more.length - 1] = stream;
        byId.put(id, stream);
        streams = more;
        return stream;
    }

    List<StreamCounter> all() {
        return List.of(streams);
    }
}
