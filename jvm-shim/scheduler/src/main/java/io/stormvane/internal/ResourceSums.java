package io.stormvane.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.generated.WorkerResources;
import org.apache.storm.scheduler.ExecutorDetails;
import org.apache.storm.scheduler.TopologyDetails;
import org.apache.storm.scheduler.WorkerSlot;

/**
 * Keeps rounding from restarting workers. In every round Nimbus adds up each worker's requests anew,
 * in the order of a hash map, and a supervisor restarts a worker whose sum differs in the last bit.
 */
final class ResourceSums {
    private ResourceSums() {
    }

    /** Orders each worker's executors as Nimbus's map will, so that the sum also holds after a failover. */
    static Map<WorkerSlot, List<ExecutorDetails>> inNimbusOrder(
        TopologyDetails details, Map<WorkerSlot, ? extends Collection<ExecutorDetails>> workers) {
        Map<ExecutorDetails, WorkerSlot> slots = new HashMap<>();
        details.getExecutors().forEach(executor -> slots.put(executor, null));
        workers.forEach((slot, executors) -> executors.forEach(executor -> slots.put(executor, slot)));
        Map<WorkerSlot, List<ExecutorDetails>> ordered = new HashMap<>();
        slots.forEach((executor, slot) -> {
            if (slot != null) {
                ordered.computeIfAbsent(slot, unused -> new ArrayList<>()).add(executor);
            }
        });
        return ordered;
    }

    /** Puts back the last round's sums where this round's differ by rounding alone, as when the map shrinks after a loss. */
    static void undoRounding(Map<WorkerSlot, WorkerResources> now, Map<WorkerSlot, WorkerResources> before) {
        for (Map.Entry<WorkerSlot, WorkerResources> worker : now.entrySet()) {
            WorkerResources old = before.get(worker.getKey());
            WorkerResources fresh = worker.getValue();
            if (old != null && nearlyEqual(old.get_resources(), fresh.get_resources())
                && nearlyEqual(old.get_shared_resources(), fresh.get_shared_resources())) {
                worker.setValue(old);
            }
        }
    }

    private static boolean nearlyEqual(Map<String, Double> a, Map<String, Double> b) {
        return covers(a, b) && covers(b, a);
    }

    private static boolean covers(Map<String, Double> a, Map<String, Double> b) {
        for (Map.Entry<String, Double> amount : a.entrySet()) {
            if (Math.abs(amount.getValue() - b.getOrDefault(amount.getKey(), 0.0)) > 1e-12 * Math.abs(amount.getValue())) {
                return false;
            }
        }
        return true;
    }
}
