package io.stormvane.internal;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.ExecutorDetails;
import org.apache.storm.scheduler.SupervisorDetails;
import org.apache.storm.scheduler.WorkerSlot;

/** Deals one topology's unplaced executors out over free slots on the emptiest supervisors. It changes nothing itself. */
final class FirstFit {
    private final List<ExecutorDetails> executors;
    private final PriorityQueue<Node> nodes = new PriorityQueue<>(
        Comparator.comparing((Node node) -> node.greylisted).thenComparingInt(node -> node.workers).thenComparing(node -> node.id));

    private static final class Node {
        private final Deque<WorkerSlot> free = new ArrayDeque<>();
        private String id;
        private boolean greylisted;
        private int workers;
    }

    /** The planned workers count as placed, although the cluster does not have them yet. */
    FirstFit(RoundState state, TopologyState topology, Map<WorkerSlot, Collection<ExecutorDetails>> planned) {
        Cluster cluster = state.cluster();
        Set<ExecutorDetails> unplaced = new HashSet<>(cluster.getUnassignedExecutors(topology.details()));
        planned.values().forEach(worker -> worker.forEach(unplaced::remove));
        executors = new ArrayList<>(unplaced);
        executors.sort(Comparator.comparingInt(ExecutorDetails::getStartTask));
        for (SupervisorDetails supervisor : cluster.getSupervisors().values()) {
            Node node = new Node();
            node.id = supervisor.getId();
            node.greylisted = cluster.getGreyListedSupervisors().contains(node.id);
            Set<Integer> used = cluster.getUsedPorts(supervisor);
            for (int port : cluster.getAssignablePorts(supervisor)) {
                WorkerSlot slot = new WorkerSlot(node.id, port);
                if (used.contains(port) || planned.containsKey(slot) || state.isReservedAgainst(topology, slot)) {
                    node.workers++;
                } else {
                    node.free.add(slot);
                }
            }
            if (!node.free.isEmpty()) {
                nodes.add(node);
            }
        }
    }

    /** Returns up to so many workers that hold every unplaced executor, or none. */
    Map<WorkerSlot, Collection<ExecutorDetails>> place(int wanted) {
        List<WorkerSlot> slots = new ArrayList<>();
        while (slots.size() < Math.min(wanted, executors.size()) && !nodes.isEmpty()) {
            Node node = nodes.remove();
            slots.add(node.free.remove());
            node.workers++;
            if (!node.free.isEmpty()) {
                nodes.add(node);
            }
        }
        Map<WorkerSlot, Collection<ExecutorDetails>> workers = new HashMap<>();
        for (int i = 0; i < executors.size() && !slots.isEmpty(); i++) {
            workers.computeIfAbsent(slots.get(i % slots.size()), slot -> new ArrayList<>()).add(executors.get(i));
        }
        return workers;
    }
}
