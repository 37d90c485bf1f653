package io.stormvane.internal.metrics;

import io.stormvane.internal.metrics.wire.Keys;
import java.util.Arrays;
import java.util.Optional;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.generated.Grouping;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;

/** One task's input by fields or by partial keys. Keys are counted where they arrive, as all of a key's tuples meet there. */
final class KeyedInput {
    private final int task;
    private final GlobalStreamId id;
    /** One of these two is null. */
    private final Fields fields;
    private final PartialKeys partial;
    private final KeySketch sketch = new KeySketch();
    private volatile boolean givenUp;

    private KeyedInput(int task, GlobalStreamId id, Fields fields, PartialKeys partial) {
        this.task = task;
        this.id = id;
        this.fields = fields;
        this.partial = partial;
    }

    /** Is empty for any other grouping. Storm writes a global one as one by no fields. */
    static Optional<KeyedInput> of(TopologyContext context, GlobalStreamId id, Grouping grouping) throws ReflectiveOperationException {
        int task = context.getThisTaskId();
        if (grouping.is_set_fields() && !grouping.get_fields().isEmpty()) {
            return Optional.of(new KeyedInput(task, id, new Fields(grouping.get_fields()), null));
        }
        return PartialKeys.of(context, id, grouping).map(partial -> new KeyedInput(task, id, null, partial));
    }

    boolean takes(Tuple tuple) {
        return !givenUp && id.get_streamId().equals(tuple.getSourceStreamId()) && id.get_componentId().equals(tuple.getSourceComponent());
    }

    /** Goes by Storm's own hash: keys that have the same one stay together under any number of tasks. */
    void add(Tuple tuple, int weight) {
        if (partial == null) {
            sketch.add(Arrays.deepHashCode(tuple.select(fields).toArray()), 0, weight);
        } else {
            partial.count(tuple.getValues(), weight, sketch);
        }
    }

    /** A sketch that lacks some keys would mislead, so it is no longer reported. */
    void giveUp() {
        givenUp = true;
    }

    Optional<Keys> read() {
        if (givenUp) {
            return Optional.empty();
        }
        return Optional.of(
            sketch.read().setTask(task).setSource(id.get_componentId()).setStream(id.get_streamId()).setPartial(partial != null));
    }
}
