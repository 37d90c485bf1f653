package io.stormvane.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.storm.scheduler.ExecutorDetails;
import org.apache.storm.scheduler.WorkerSlot;

/**
 * Gives the fallback's workers their ports. On its old port, a changed worker still gets tuples for tasks that it no longer has,
 * and can die of them (STORM-3751). So it starts in an empty slot, where its supervisor has one.
 */
final class Ports {
    /** By supervisor, with the empty slots first. */
    private final Map<String, List<WorkerSlot>> open = new HashMap<>();
    private final Map<WorkerSlot, Collection<ExecutorDetails>> running;

    /** Among the open slots are those of the workers that still run, and those that the topology has lost. */
    Ports(List<WorkerSlot> slots, Map<WorkerSlot, Collection<ExecutorDetails>> running, Set<WorkerSlot> lost) {
        this.running = running;
        slots.stream().sorted(Comparator.comparing(slot -> running.containsKey(slot) || lost.contains(slot)))
            .forEach(slot -> open.computeIfAbsent(slot.getNodeId(), id -> new ArrayList<>()).add(slot));
    }

    /** Each worker stays on its supervisor. One that comes out the same keeps its port, which spares it the restart. */
    Map<WorkerSlot, Collection<ExecutorDetails>> choose(List<Room.Worker> workers) {
        Map<WorkerSlot, Collection<ExecutorDetails>> placed = new HashMap<>();
        List<Room.Worker> changed = new ArrayList<>();
        for (Room.Worker worker : workers) {
            WorkerSlot own = openBeside(worker).stream().filter(slot -> runsIn(slot, worker)).findFirst().orElse(null);
            if (own == null) {
                changed.add(worker);
            } else {
                placed.put(take(own), worker.executors());
            }
        }
        changed.forEach(worker -> placed.put(take(openBeside(worker).get(0)), worker.executors()));
        return placed;
    }

    private List<WorkerSlot> openBeside(Room.Worker worker) {
        return open.get(worker.slot().getNodeId());
    }

    private boolean runsIn(WorkerSlot slot, Room.Worker worker) {
        return running.containsKey(slot) && Set.copyOf(running.get(slot)).equals(Set.copyOf(worker.executors()));
    }

    private WorkerSlot take(WorkerSlot slot) {
        open.get(slot.getNodeId()).remove(slot);
        return slot;
    }
}
