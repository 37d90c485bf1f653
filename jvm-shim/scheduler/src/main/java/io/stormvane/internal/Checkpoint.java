package io.stormvane.internal;

import java.util.HashMap;
import java.util.Map;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.SchedulerAssignmentImpl;

/** A copy of the assignments, for undoing a change that failed after it had freed slots. */
final class Checkpoint {
    private final Cluster cluster;
    private final Map<String, SchedulerAssignmentImpl> assignments = new HashMap<>();

    Checkpoint(Cluster cluster) {
        this.cluster = cluster;
        cluster.getAssignments().forEach((id, assignment) -> assignments.put(id, new SchedulerAssignmentImpl(assignment)));
    }

    void restore() {
        cluster.setAssignments(assignments, true);
        cluster.getAssignments().forEach((id, restored) ->
            ResourceSums.undoRounding(restored.getScheduledResources(), assignments.get(id).getScheduledResources()));
    }
}
