package io.stormvane.internal;

import java.util.HashMap;
import java.util.Map;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.Topologies;
import org.apache.storm.scheduler.TopologyDetails;

/** Carries from one round to the next what Nimbus does not repeat. */
final class PreviousRound {
    private Map<String, TopologyState> last = Map.of();

    RoundState begin(Topologies topologies, Cluster cluster) {
        Map<String, TopologyState> states = new HashMap<>();
        for (TopologyDetails details : topologies.getTopologies()) {
            states.put(details.getId(), new TopologyState(details, cluster, last.get(details.getId())));
        }
        return new RoundState(topologies, cluster, states);
    }

    /** See {@link ResourceSums}. */
    void undoRounding(RoundState state) {
        for (TopologyState topology : state.topologies()) {
            TopologyState before = last.get(topology.id());
            if (before != null) {
                ResourceSums.undoRounding(topology.resources(), before.resources());
            }
        }
    }

    void end(RoundState state) {
        Map<String, TopologyState> states = new HashMap<>();
        state.topologies().forEach(topology -> states.put(topology.id(), topology));
        last = states;
    }
}
