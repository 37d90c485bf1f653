package io.stormvane.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.scheduler.ExecutorDetails;
import org.apache.storm.scheduler.WorkerSlot;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Places executors that have no worker when there is no valid plan.
 * It restarts a live worker only where its topology cannot otherwise run whole.
 */
final class Fallback {
    private static final Logger LOG = LoggerFactory.getLogger(Fallback.class);

    private final RoundState state;
    private final Notes notes;
    private final String cause;
    private final FirstFit.Terms terms;

    Fallback(RoundState state, Notes notes, String cause, FirstFit.Terms terms) {
        this.terms = terms;
        this.state = state;
        this.notes = notes;
        this.cause = cause;
    }

    void run() {
        List<TopologyState> topologies = new ArrayList<>(state.topologies());
        // What already runs comes first, so that a newcomer cannot take the slot that a repair needs.
        topologies.sort(Comparator.comparing((TopologyState t) -> !t.isRebalancing())
            .thenComparing(t -> t.workers().isEmpty() && t.previous().isEmpty())
            .thenComparingInt(t -> t.details().getLaunchTime()));
        for (TopologyState topology : topologies) {
            try {
                place(topology);
            } catch (RuntimeException e) {
                LOG.error("Stormvane: the fallback cannot place {}", topology.id(), e);
            }
        }
    }

    private void place(TopologyState topology) {
        int missing = topology.missingCount();
        if (missing > 0) {
            Map<WorkerSlot, Collection<ExecutorDetails>> workers = topology.isRebalancing() ? rebalance(topology) : repair(topology);
            if (!workers.isEmpty()) {
                topology.start(workers, "the fallback, because " + cause);
                notes.add(topology.id(), "The fallback placed " + (missing - topology.missingCount()) + " executors in "
                    + workers.size() + " workers, because " + cause + ".");
            }
        }
        if (topology.missingCount() > 0 && !topology.workers().isEmpty()) {
            repack(topology);
        }
        if (topology.missingCount() > 0) {
            topology.setStatus(topology.missingCount() + " executors wait: the fallback found no room within the rules, and "
                + cause + ".");
        } else {
            topology.setStatus(missing > 0 ? "Every executor has a worker." : "Left as it runs, while " + cause + ".");
        }
    }

    private Map<WorkerSlot, Collection<ExecutorDetails>> repair(TopologyState topology) {
        int wanted = Math.max(topology.details().getNumWorkers(), topology.previous().size()) - topology.workers().size();
        return new FirstFit(state, terms, topology, Map.of()).place(Math.max(1, wanted));
    }

    private void repack(TopologyState topology) {
        int waiting = topology.missingCount();
        int restarted = new Repack(state, terms, topology).run("the fallback, because " + cause);
        if (restarted > 0) {
            notes.add(topology.id(), "No slot was free for " + waiting + " executors, so the fallback restarted "
                + restarted + " surviving workers with them. It decided because " + cause + ".");
        }
    }

    /** Keeps the workers that the rebalance does not affect, unless the rest then has nowhere to go. */
    private Map<WorkerSlot, Collection<ExecutorDetails>> rebalance(TopologyState topology) {
        Map<WorkerSlot, Collection<ExecutorDetails>> kept = new HashMap<>(topology.previous());
        kept.entrySet().removeIf(worker ->
            state.cluster().isSlotOccupied(worker.getKey()) || !topology.details().getExecutors().containsAll(worker.getValue()));
        int requested = Math.max(1, topology.details().getNumWorkers());
        if (!topology.isResized()) {
            kept.putAll(new FirstFit(state, terms, topology, kept).place(Math.max(1, requested - kept.size())));
            if (kept.values().stream().mapToInt(Collection::size).sum() == topology.missingCount()) {
                return kept;
            }
        }
        Map<WorkerSlot, Collection<ExecutorDetails>> fresh = new FirstFit(state, terms, topology, Map.of()).place(requested);
        return fresh.isEmpty() ? kept : fresh;
    }
}
