package io.stormvane.internal;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.SupervisorDetails;
import org.apache.storm.scheduler.Topologies;
import org.apache.storm.scheduler.WorkerSlot;

/** The cluster of one round, with what the shim knows beyond it. */
final class RoundState {
    private final Topologies asGiven;
    private final Cluster cluster;
    private final Map<String, TopologyState> byId;
    private final List<TopologyState> ordered;
    private final Map<WorkerSlot, TopologyState> reserved = new HashMap<>();

    RoundState(Topologies asGiven, Cluster cluster, Map<String, TopologyState> byId) {
        this.asGiven = asGiven;
        this.cluster = cluster;
        this.byId = byId;
        ordered = new ArrayList<>(byId.values());
        ordered.sort(Comparator.comparing(TopologyState::id));
        for (TopologyState topology : ordered) {
            if (topology.isRebalancing()) {
                topology.previous().keySet().forEach(slot -> reserved.put(slot, topology));
            }
        }
    }

    Topologies asGiven() {
        return asGiven;
    }

    Cluster cluster() {
        return cluster;
    }

    /** In the order of their ids. */
    List<TopologyState> topologies() {
        return ordered;
    }

    /** Null if there is none. */
    TopologyState topology(String id) {
        return byId.get(id);
    }

    /** Whether the slot only looks free, because another topology's workers are hidden for a rebalance. */
    boolean isReservedAgainst(TopologyState topology, WorkerSlot slot) {
        return reserved.getOrDefault(slot, topology) != topology;
    }

    static boolean exists(Cluster cluster, WorkerSlot slot) {
        SupervisorDetails supervisor = cluster.getSupervisorById(slot.getNodeId());
        return supervisor != null && supervisor.getAllPorts().contains(slot.getPort());
    }
}
