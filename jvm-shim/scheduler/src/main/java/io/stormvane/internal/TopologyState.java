package io.stormvane.internal;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import org.apache.storm.generated.WorkerResources;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.ExecutorDetails;
import org.apache.storm.scheduler.SchedulerAssignment;
import org.apache.storm.scheduler.TopologyDetails;
import org.apache.storm.scheduler.WorkerSlot;

/** One topology in one round. Nimbus makes a new Cluster for each round, so an ended round's state stays as it was. */
final class TopologyState {
    private static final int LONGEST_STATUS = 2000;

    private final TopologyDetails details;
    private final Cluster cluster;
    private final Map<WorkerSlot, Collection<ExecutorDetails>> previous;
    private final boolean rebalancing;
    private final boolean resized;
    private final boolean justLost;
    private final OwnerRules rules;
    private String origin;

    /** The state of the round before is null for a topology that the shim has not seen. */
    TopologyState(TopologyDetails details, Cluster cluster, TopologyState before) {
        this.details = details;
        this.cluster = cluster;
        origin = before == null ? "" : before.origin;
        rules = before != null && before.rules.holdFor(details) ? before.rules : new OwnerRules(details);
        resized = before != null && before.details.getNumWorkers() != details.getNumWorkers();
        // Nimbus does not say that a round is a rebalance. The workers are gone just as if they had
        // all died, but a dead worker's port is hidden for the round, and these are not.
        rebalancing = before != null && workers().isEmpty()
            && before.workers().keySet().stream().anyMatch(slot -> RoundState.exists(cluster, slot) && !cluster.isSlotOccupied(slot));
        justLost = before == null || before.missingCount() < missingCount();
        if (before == null || missingCount() == 0) {
            previous = Map.of();
        } else if (rebalancing || before.missingCount() == 0) {
            previous = before.workers();
        } else {
            previous = new HashMap<>(before.previous);
            if (!justLost && !workers().isEmpty()) {
                // A port that is still away was taken from its supervisor, and no repair should wait for it.
                previous.keySet().removeIf(this::isHidden);
            }
        }
    }

    private boolean isHidden(WorkerSlot slot) {
        return cluster.getSupervisorById(slot.getNodeId()) != null && !RoundState.exists(cluster, slot)
            && !workers().containsKey(slot) && !cluster.isBlackListed(slot.getNodeId());
    }

    /** Whether a lost worker's slot may be back in the next round, because Nimbus hides its port for one. */
    boolean awaitsPort() {
        return justLost && (previous.isEmpty() || previous.keySet().stream().anyMatch(this::isHidden));
    }

    String id() {
        return details.getId();
    }

    TopologyDetails details() {
        return details;
    }

    OwnerRules rules() {
        return rules;
    }

    /** A live view of the workers. */
    Map<WorkerSlot, Collection<ExecutorDetails>> workers() {
        SchedulerAssignment assignment = cluster.getAssignmentById(id());
        return assignment == null ? Map.of() : assignment.getSlotToExecutors();
    }

    /** A live view of where each placed executor is. */
    Map<ExecutorDetails, WorkerSlot> slots() {
        SchedulerAssignment assignment = cluster.getAssignmentById(id());
        return assignment == null ? Map.of() : assignment.getExecutorToSlot();
    }

    /** A live view of what the workers are given. */
    Map<WorkerSlot, WorkerResources> resources() {
        SchedulerAssignment assignment = cluster.getAssignmentById(id());
        return assignment == null ? Map.of() : assignment.getScheduledResources();
    }

    int missingCount() {
        return details.getExecutors().size() - slots().size();
    }

    /** The last complete placement, or the hidden one in a rebalance. Empty unless executors lack a worker. */
    Map<WorkerSlot, Collection<ExecutorDetails>> previous() {
        return previous;
    }

    boolean isRebalancing() {
        return rebalancing;
    }

    /** Whether the requested number of workers changed since the round before. */
    boolean isResized() {
        return resized;
    }

    /** Whether this very worker runs, hidden by a rebalance, so that starting it changes nothing. */
    boolean stillRuns(WorkerSlot slot, Collection<ExecutorDetails> executors) {
        return rebalancing && previous.containsKey(slot) && new HashSet<>(previous.get(slot)).equals(new HashSet<>(executors));
    }

    void start(Map<WorkerSlot, ? extends Collection<ExecutorDetails>> workers, String placedBy) {
        ResourceSums.inNimbusOrder(details, workers).forEach((slot, executors) -> cluster.assign(slot, id(), executors));
        origin = " Placed by " + placedBy + ".";
    }

    /** Nimbus logs each status that is set, so only changes are. */
    void setStatus(String text) {
        String status = "Stormvane: " + text + origin;
        status = status.substring(0, Math.min(status.length(), LONGEST_STATUS));
        if (!status.equals(cluster.getStatusMap().get(id()))) {
            cluster.setStatus(id(), status);
        }
    }
}
