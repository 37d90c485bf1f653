package io.stormvane.internal.metrics;

import io.stormvane.internal.pressure.Internals;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.generated.Grouping;
import org.apache.storm.grouping.PartialKeyGrouping;
import org.apache.storm.grouping.PartialKeyGrouping.RandomTwoTaskAssignmentCreator;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Fields;
import org.apache.storm.utils.Utils;

/** Asks a copy of Storm's partial-key grouping for a tuple's key and its two tasks, by which the optimizer joins the key's halves. */
final class PartialKeys {
    private final int task;
    private final PartialKeyGrouping copy;
    private final LastChoice last = new LastChoice();

    /** Storm's choice of two tasks, which keeps what it made of the last tuple. */
    private static final class LastChoice extends RandomTwoTaskAssignmentCreator {
        private static final long serialVersionUID = 1L;

        private int hash;
        private int[] pair;

        @Override
        public int[] createAssignment(List<Integer> tasks, byte[] key) {
            hash = Arrays.hashCode(key);
            pair = super.createAssignment(tasks, key);
            return pair;
        }
    }

    private PartialKeys(TopologyContext context, GlobalStreamId id, Fields fields) {
        task = context.getThisTaskId();
        copy = new PartialKeyGrouping(fields, last, tasks -> tasks[0]);
        List<Integer> tasks = new ArrayList<>(context.getComponentTasks(context.getThisComponentId()));
        Collections.sort(tasks);
        copy.prepare(context, id, tasks);
    }

    /** Is empty unless the grouping is Storm's own, with its own choice of two tasks. */
    static Optional<PartialKeys> of(TopologyContext context, GlobalStreamId id, Grouping grouping) throws ReflectiveOperationException {
        // Opening any other grouping would run the user's code for nothing.
        if (!grouping.is_set_custom_serialized()
            || !new String(grouping.get_custom_serialized(), StandardCharsets.ISO_8859_1).contains(PartialKeyGrouping.class.getName())) {
            return Optional.empty();
        }
        Serializable custom = Utils.javaDeserialize(grouping.get_custom_serialized(), Serializable.class);
        if (custom.getClass() != PartialKeyGrouping.class
            || Internals.read(custom, "assignmentCreator", Object.class).getClass() != RandomTwoTaskAssignmentCreator.class) {
            return Optional.empty();
        }
        return Optional.of(new PartialKeys(context, id, Internals.read(custom, "fields", Fields.class)));
    }

    /** Only the executor's thread calls it. */
    void count(List<Object> values, int weight, KeySketch sketch) {
        copy.chooseTasks(task, values);
        int other = last.pair[0] == task ? last.pair[1] : last.pair[0];
        sketch.add(last.hash, other == task ? 0 : other, weight);
    }
}
