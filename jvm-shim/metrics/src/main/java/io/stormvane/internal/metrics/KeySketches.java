package io.stormvane.internal.metrics;

import io.stormvane.internal.metrics.wire.Keys;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.storm.task.TopologyContext;

/** The keyed inputs of all a worker's tasks. They are all added before the first report. */
final class KeySketches {
    /** Each takes about a kilobyte of the heap, and a few hundred bytes of a report. Further inputs stay unknown. */
    static final int MOST = 1024;

    private final List<KeyedInput> all = new ArrayList<>();
    private final Map<String, KeyPace> paces = new HashMap<>();
    private final Consumer<Throwable> trouble;

    KeySketches(Consumer<Throwable> trouble) {
        this.trouble = trouble;
    }

    KeySampler samplerOf(TopologyContext context) {
        String component = context.getThisComponentId();
        List<KeyedInput> own = new ArrayList<>();
        // The user's topology has no ackers, whose keys are Storm's.
        if (context.getRawTopology().get_bolts().containsKey(component)) {
            context.getThisSources().forEach((id, grouping) -> {
                try {
                    if (all.size() + own.size() < MOST && !id.get_streamId().startsWith("__") && !Chores.include(id.get_streamId())) {
                        KeyedInput.of(context, id, grouping).ifPresent(own::add);
                    }
                } catch (Throwable e) {
                    trouble.accept(e);
                }
            });
        }
        all.addAll(own);
        return new KeySampler(own, paces.computeIfAbsent(component, bolt -> new KeyPace(System::nanoTime)), trouble);
    }

    List<Keys> read() {
        return all.stream().flatMap(input -> input.read().stream()).collect(Collectors.toList());
    }
}
