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
import java.util.Set;
import java.util.function.Predicate;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.ExecutorDetails;
import org.apache.storm.scheduler.SupervisorDetails;
import org.apache.storm.scheduler.WorkerSlot;

/** Deals one topology's unplaced executors out over free slots, within the hard rules. It changes nothing itself. */
final class FirstFit {
    private final TopologyState topology;
    private final Terms terms;
    private final Room room;
    private final List<ExecutorDetails> executors;
    private final List<Node> nodes = new ArrayList<>();
    private final Map<String, Integer> workersOnHost = new HashMap<>();

    /** What holds for the whole cluster. */
    static final class Terms {
        private final boolean byResources;
        private final Predicate<String> closedHosts;

        Terms(boolean byResources, Predicate<String> closedHosts) {
            this.byResources = byResources;
            this.closedHosts = closedHosts;
        }

        boolean byResources() {
            return byResources;
        }

        boolean isClosed(String host) {
            return closedHosts.test(host);
        }
    }

    private static final class Node {
        private final Deque<WorkerSlot> free = new ArrayDeque<>();
        private SupervisorDetails details;
        private boolean greylisted;
        private int workers;
    }

    /** The planned workers count as placed, although the cluster does not have them yet. */
    FirstFit(RoundState state, Terms terms, TopologyState topology, Map<WorkerSlot, Collection<ExecutorDetails>> planned) {
        this.topology = topology;
        this.terms = terms;
        Cluster cluster = state.cluster();
        room = new Room(cluster, topology, planned, terms.byResources);
        Set<ExecutorDetails> unplaced = new HashSet<>(cluster.getUnassignedExecutors(topology.details()));
        planned.values().forEach(worker -> worker.forEach(unplaced::remove));
        executors = new ArrayList<>(unplaced);
        executors.sort(room.hardestFirst().thenComparingInt(ExecutorDetails::getStartTask));
        for (Set<WorkerSlot> slots : List.of(planned.keySet(), topology.workers().keySet())) {
            slots.forEach(slot -> workersOnHost.merge(cluster.getHost(slot.getNodeId()), 1, Integer::sum));
        }
        for (SupervisorDetails supervisor : cluster.getSupervisors().values()) {
            Node node = new Node();
            node.details = supervisor;
            node.greylisted = cluster.getGreyListedSupervisors().contains(supervisor.getId());
            Set<Integer> used = cluster.getUsedPorts(supervisor);
            for (int port : cluster.getAssignablePorts(supervisor)) {
                WorkerSlot slot = new WorkerSlot(supervisor.getId(), port);
                if (used.contains(port) || planned.containsKey(slot) || state.isReservedAgainst(topology, slot)) {
                    node.workers++;
                } else {
                    node.free.add(slot);
                }
            }
            if (!terms.closedHosts.test(supervisor.getHost())) {
                nodes.add(node);
            }
        }
        nodes.sort(Comparator.comparing((Node node) -> node.greylisted).thenComparing(node -> node.details.getId()));
    }

    /** Returns workers that hold every unplaced executor, or none. Where requests bind, they decide how many, and not wanted. */
    Map<WorkerSlot, Collection<ExecutorDetails>> place(int wanted) {
        return place(wanted, topology.isRebalancing() ? topology.previous() : Map.of());
    }

    /** The running workers are those whose slots were freed for this. */
    Map<WorkerSlot, Collection<ExecutorDetails>> place(int wanted, Map<WorkerSlot, Collection<ExecutorDetails>> running) {
        List<WorkerSlot> free = new ArrayList<>();
        nodes.forEach(node -> free.addAll(node.free));
        List<Room.Worker> workers = new ArrayList<>();
        int next = 0;
        for (ExecutorDetails executor : executors) {
            boolean grows = !terms.byResources && workers.size() < wanted;
            Room.Worker worker = grows ? open(executor, workers) : null;
            for (int tried = 0; worker == null && tried < workers.size(); tried++) {
                next %= workers.size();
                worker = workers.get(next).takes(executor) ? workers.get(next) : null;
                // Under resources packing a worker is filled before the next gets anything.
                next += worker == null || !terms.byResources ? 1 : 0;
            }
            if (worker == null && !grows) {
                worker = open(executor, workers);
                next = workers.size() - 1;
            }
            if (worker == null) {
                return Map.of();
            }
            worker.add(executor);
        }
        return new Ports(free, running, topology.previous().keySet()).choose(workers);
    }

    /** Adds a worker that takes the executor: on the first node with room where requests bind, and else on the emptiest. */
    private Room.Worker open(ExecutorDetails executor, List<Room.Worker> workers) {
        int most = topology.rules().maxWorkersPerHost();
        Node best = null;
        for (Node node : nodes) {
            if (best != null && (terms.byResources || node.greylisted != best.greylisted)) {
                break;
            }
            if (!node.free.isEmpty() && (best == null || node.workers < best.workers)
                && workersOnHost.getOrDefault(node.details.getHost(), 0) < most && room.workerIn(node.free.peek()).takes(executor)) {
                best = node;
            }
        }
        if (best == null) {
            return null;
        }
        best.workers++;
        workersOnHost.merge(best.details.getHost(), 1, Integer::sum);
        workers.add(room.workerIn(best.free.remove()));
        return workers.get(workers.size() - 1);
    }
}
