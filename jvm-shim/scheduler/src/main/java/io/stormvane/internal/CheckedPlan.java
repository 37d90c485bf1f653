package io.stormvane.internal;

import io.stormvane.internal.wire.Decision;
import io.stormvane.internal.wire.Plan;
import io.stormvane.internal.wire.Stop;
import io.stormvane.internal.wire.Worker;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.storm.scheduler.ExecutorDetails;
import org.apache.storm.scheduler.WorkerSlot;

/**
 * A plan that was checked as a whole before anything was touched. Cluster.assign checks
 * almost nothing, has no rollback, and Nimbus stores whatever it is left with.
 */
final class CheckedPlan {
    private final RoundState state;
    private final Map<TopologyState, Decision> decisions = new HashMap<>();
    private final Set<WorkerSlot> stopped = new HashSet<>();
    private final Set<WorkerSlot> filled = new HashSet<>();
    private final Map<TopologyState, Map<WorkerSlot, List<ExecutorDetails>>> started = new HashMap<>();

    private CheckedPlan(RoundState state) {
        this.state = state;
    }

    static CheckedPlan check(Plan plan, RoundState state) throws NoPlanException {
        CheckedPlan checked = new CheckedPlan(state);
        for (Decision decision : orEmpty(plan.getDecisions())) {
            TopologyState topology = state.topology(decision.getTopology());
            if (topology == null || checked.decisions.put(topology, decision) != null) {
                throw invalid(decision.getTopology(), "is unknown or appears twice");
            }
            checked.checkStops(topology, decision);
        }
        for (TopologyState topology : state.topologies()) {
            Decision decision = checked.decisions.get(topology);
            if (decision == null) {
                throw invalid(topology.id(), "is left out");
            }
            checked.checkStarts(topology, decision);
        }
        return checked;
    }

    private void checkStops(TopologyState topology, Decision decision) throws NoPlanException {
        for (Stop stop : orEmpty(decision.getStop())) {
            WorkerSlot slot = slot(topology, stop.getSupervisor(), stop.getPort());
            if (!topology.workers().containsKey(slot) || !stopped.add(slot)) {
                throw invalid(topology.id(), "has no worker to stop in " + slot);
            }
            if (stop.getActionId() == null || stop.getActionId().isBlank()) {
                throw invalid(topology.id(), "would lose its live worker in " + slot + " without an action id");
            }
        }
    }

    private void checkStarts(TopologyState topology, Decision decision) throws NoPlanException {
        Map<WorkerSlot, List<ExecutorDetails>> workers = new HashMap<>();
        Set<ExecutorDetails> placed = new HashSet<>();
        for (Worker worker : orEmpty(decision.getStart())) {
            WorkerSlot slot = slot(topology, worker.getSupervisor(), worker.getPort());
            List<ExecutorDetails> executors = checkExecutors(topology, worker, placed);
            checkSlot(topology, slot, executors);
            workers.put(slot, executors);
        }
        int missing = topology.missingCount() - placed.size();
        for (Stop stop : orEmpty(decision.getStop())) {
            missing += topology.workers().get(slot(topology, stop.getSupervisor(), stop.getPort())).size();
        }
        if (missing != decision.getWaiting()) {
            throw invalid(topology.id(), "has " + missing + " executors missing, where " + decision.getWaiting() + " are said to wait");
        }
        if (!workers.isEmpty()) {
            started.put(topology, workers);
        }
    }

    private List<ExecutorDetails> checkExecutors(TopologyState topology, Worker worker, Set<ExecutorDetails> placed)
        throws NoPlanException {
        List<ExecutorDetails> executors = PackedExecutors.unpack(worker.getExecutors());
        Map<ExecutorDetails, WorkerSlot> live = topology.slots();
        for (ExecutorDetails executor : executors) {
            if (!topology.details().getExecutors().contains(executor)) {
                throw invalid(topology.id(), "has no executor " + executor);
            }
            if (!placed.add(executor) || live.containsKey(executor) && !stopped.contains(live.get(executor))) {
                throw invalid(topology.id(), "would run executor " + executor + " twice");
            }
        }
        if (executors.isEmpty()) {
            throw invalid(topology.id(), "would get an empty worker");
        }
        return executors;
    }

    private void checkSlot(TopologyState topology, WorkerSlot slot, List<ExecutorDetails> executors) throws NoPlanException {
        boolean occupied = state.cluster().isSlotOccupied(slot) && !stopped.contains(slot);
        if (occupied || !filled.add(slot) || state.isReservedAgainst(topology, slot)) {
            throw invalid(topology.id(), "would take the occupied slot " + slot);
        }
        if (topology.stillRuns(slot, executors)) {
            return;
        }
        if (!RoundState.exists(state.cluster(), slot)) {
            throw invalid(topology.id(), "would go to an unknown node or port, " + slot);
        }
        if (state.cluster().isBlackListed(slot.getNodeId())) {
            throw invalid(topology.id(), "would go to the blacklisted host " + state.cluster().getHost(slot.getNodeId()));
        }
    }

    void apply() {
        Checkpoint checkpoint = stopped.isEmpty() ? null : new Checkpoint(state.cluster());
        try {
            stopped.forEach(state.cluster()::freeSlot);
            started.forEach((topology, workers) -> {
                // A move names no strategy.
                String strategy = Objects.requireNonNullElse(decisions.get(topology).getStrategy(), "");
                topology.start(workers, strategy.isEmpty() ? "the optimizer" : strategy);
            });
        } catch (RuntimeException | Error e) {
            if (checkpoint != null) {
                checkpoint.restore();
            }
            throw e;
        }
        decisions.forEach((topology, decision) -> topology.setStatus(Objects.requireNonNullElse(decision.getStatus(), "")));
    }

    private static WorkerSlot slot(TopologyState topology, String supervisor, int port) throws NoPlanException {
        if (supervisor == null) {
            throw invalid(topology.id(), "has a slot without a supervisor");
        }
        return new WorkerSlot(supervisor, port);
    }

    private static <T> List<T> orEmpty(List<T> items) {
        return items == null ? List.of() : items;
    }

    private static NoPlanException invalid(String topologyId, String fault) {
        return new NoPlanException("the optimizer's plan was invalid: " + topologyId + " " + fault);
    }
}
