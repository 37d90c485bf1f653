package io.stormvane.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.ExecutorDetails;
import org.apache.storm.scheduler.WorkerSlot;

/** The fallback's last resort under workers packing: it restarts surviving workers with the executors that wait. */
final class Repack {
    private final RoundState state;
    private final Cluster cluster;
    private final FirstFit.Terms terms;
    private final TopologyState topology;

    Repack(RoundState state, FirstFit.Terms terms, TopologyState topology) {
        this.state = state;
        this.terms = terms;
        this.topology = topology;
        cluster = state.cluster();
    }

    /** Returns how many workers it restarted. If that is none, nothing has changed. */
    int run(String placedBy) {
        if (terms.byResources() || topology.isRebalancing() || topology.awaitsPort() || isPinned()) {
            return 0;
        }
        List<WorkerSlot> receivers = receivers();
        for (List<WorkerSlot> freed : List.of(withUnevenShare(receivers), receivers)) {
            if (!freed.isEmpty() && replace(freed, placedBy)) {
                return freed.size();
            }
        }
        return 0;
    }

    private boolean isPinned() {
        return topology.rules().isOn(OwnerRules.PREFIX + "pinned")
            && !"false".equals(String.valueOf(cluster.getConf().get("stormvane.pinning.enabled")));
    }

    /** The workers that could start again where they are, and take an executor that waits. */
    private List<WorkerSlot> receivers() {
        Room room = new Room(cluster, topology, Map.of(), false);
        Collection<ExecutorDetails> waiting = cluster.getUnassignedExecutors(topology.details());
        List<WorkerSlot> receivers = new ArrayList<>();
        topology.workers().forEach((slot, executors) -> {
            Room.Worker again = room.workerIn(slot);
            if (isOpen(slot) && executors.stream().allMatch(again::takes) && waiting.stream().anyMatch(again::takes)) {
                receivers.add(slot);
            }
        });
        receivers.sort(Comparator.comparing(WorkerSlot::getId));
        return receivers;
    }

    private boolean isOpen(WorkerSlot slot) {
        return RoundState.exists(cluster, slot) && !cluster.isBlackListed(slot.getNodeId())
            && !terms.isClosed(cluster.getHost(slot.getNodeId()));
    }

    /** Leaves out the workers whose size an even split has too, as Storm's default scheduler does. */
    private List<WorkerSlot> withUnevenShare(List<WorkerSlot> slots) {
        int workers = topology.workers().size();
        int share = topology.details().getExecutors().size() / workers;
        int larger = topology.details().getExecutors().size() % workers;
        Map<Integer, Integer> ofSize = new HashMap<>(Map.of(share, workers - larger, share + 1, larger));
        List<WorkerSlot> uneven = new ArrayList<>();
        for (WorkerSlot slot : slots) {
            if (ofSize.merge(topology.workers().get(slot).size(), -1, Integer::sum) < 0) {
                uneven.add(slot);
            }
        }
        return uneven;
    }

    private boolean replace(List<WorkerSlot> freed, String placedBy) {
        Checkpoint checkpoint = new Checkpoint(cluster);
        boolean whole = false;
        try {
            Map<WorkerSlot, Collection<ExecutorDetails>> running = new HashMap<>();
            freed.forEach(slot -> running.put(slot, List.copyOf(topology.workers().get(slot))));
            freed.forEach(cluster::freeSlot);
            Map<WorkerSlot, Collection<ExecutorDetails>> workers =
                new FirstFit(state, terms, topology, Map.of()).place(freed.size(), running);
            if (!workers.isEmpty()) {
                topology.start(workers, placedBy);
                whole = true;
            }
        } finally {
            if (!whole) {
                checkpoint.restore();
            }
        }
        return whole;
    }
}
