package io.stormvane.internal.lab;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.storm.metric.StormMetricsRegistry;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.ExecutorDetails;
import org.apache.storm.scheduler.IScheduler;
import org.apache.storm.scheduler.Topologies;
import org.apache.storm.scheduler.TopologyDetails;

/** Starts one worker on the host in lab.host with the components in lab.components, and another elsewhere with the rest. */
public final class WrittenOut implements IScheduler {
    @Override
    public void prepare(Map<String, Object> conf, StormMetricsRegistry registry) {
        // Each topology's conf says all.
    }

    @Override
    public void schedule(Topologies topologies, Cluster cluster) {
        for (TopologyDetails topology : topologies) {
            List<ExecutorDetails> rest = new ArrayList<>(topology.getExecutors());
            rest.sort(Comparator.comparingInt(ExecutorDetails::getStartTask));
            List<ExecutorDetails> chosen = new ArrayList<>();
            for (String component : topology.getConf().get("lab.components").toString().split(",")) {
                rest.stream().filter(executor -> topology.getComponentFromExecutor(executor).equals(component)).findFirst()
                    .ifPresent(chosen::add);
                rest.removeAll(chosen);
            }
            cluster.getSupervisors().values().forEach(node -> {
                List<ExecutorDetails> executors = node.getHost().equals(topology.getConf().get("lab.host")) ? chosen : rest;
                if (!executors.isEmpty()) {
                    cluster.assign(cluster.getAvailableSlots(node).get(0), topology.getId(), executors);
                }
            });
        }
    }

    @Override
    public Map<String, Map<String, Double>> config() {
        return Map.of();
    }
}
