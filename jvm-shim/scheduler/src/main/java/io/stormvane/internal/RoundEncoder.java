package io.stormvane.internal;

import io.stormvane.internal.wire.Round;
import io.stormvane.internal.wire.Shadow;
import io.stormvane.internal.wire.Supervisor;
import io.stormvane.internal.wire.Topology;
import io.stormvane.internal.wire.Worker;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.storm.Config;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.ExecutorDetails;
import org.apache.storm.scheduler.SupervisorDetails;
import org.apache.storm.scheduler.TopologyDetails;
import org.apache.storm.scheduler.WorkerSlot;
import org.apache.storm.utils.ObjectReader;

/** Turns a round into its wire form. Every list is sorted, so that equal clusters give equal snapshots. */
final class RoundEncoder {
    /** A topology's conf holds passwords, so only named keys leave Nimbus. */
    private static final Set<String> STORM_KEYS = Set.of(Config.TOPOLOGY_DISABLE_LOADAWARE_MESSAGING,
        Config.TOPOLOGY_SCHEDULER_FAVORED_NODES, Config.TOPOLOGY_SCHEDULER_UNFAVORED_NODES, Config.TOPOLOGY_RAS_ONE_EXECUTOR_PER_WORKER,
        Config.TOPOLOGY_RAS_ONE_COMPONENT_PER_WORKER, Config.TOPOLOGY_SCHEDULER_STRATEGY, Config.TOPOLOGY_ISOLATED_MACHINES,
        Config.TOPOLOGY_WORKERS, Config.TOPOLOGY_MAX_SPOUT_PENDING, Config.TOPOLOGY_RAS_ACKER_EXECUTORS_PER_WORKER,
        Config.TOPOLOGY_MESSAGE_TIMEOUT_SECS);
    private static final int DEFAULT_PRIORITY = 29;

    private final ShimSettings settings;
    private final RoundState state;

    RoundEncoder(ShimSettings settings, RoundState state) {
        this.settings = settings;
        this.state = state;
    }

    Round encode() {
        Round round = new Round().setSettings(settings.values()).setSupervisors(supervisors(state.cluster()))
            .setTunables(settings.tunables()).setValidates(settings.validates()).setWorkerUser(settings.workerUser());
        state.topologies().forEach(topology -> round.addToTopologies(topology(topology)));
        return round;
    }

    static Shadow shadow(String schedulerClass, RoundState decided) {
        Shadow shadow = new Shadow().setSchedulerClass(schedulerClass);
        decided.topologies().forEach(topology -> shadow.putToWorkers(topology.id(), workers(topology.workers())));
        return shadow;
    }

    private static List<Supervisor> supervisors(Cluster cluster) {
        Map<String, String> rackOfHost = new HashMap<>();
        cluster.getNetworkTopography().forEach((rack, hosts) -> hosts.forEach(host -> rackOfHost.put(host, rack)));
        Set<String> greylisted = new HashSet<>(cluster.getGreyListedSupervisors());
        List<Supervisor> supervisors = new ArrayList<>();
        for (SupervisorDetails details : cluster.getSupervisors().values()) {
            List<Integer> ports = new ArrayList<>(details.getAllPorts());
            ports.sort(null);
            supervisors.add(new Supervisor().setId(details.getId()).setHost(details.getHost()).setRack(rackOfHost.get(details.getHost()))
                .setPorts(ports).setCpuPercent(details.getTotalCpu()).setMemoryMb(details.getTotalMemory())
                .setGeneric(details.getTotalGenericResources()).setTags(OwnerRules.tagsOf(details))
                .setBlacklisted(cluster.isBlackListed(details.getId())).setGreylisted(greylisted.contains(details.getId())));
        }
        supervisors.sort(Comparator.comparing(Supervisor::getId));
        return supervisors;
    }

    private Topology topology(TopologyState topology) {
        TopologyDetails details = topology.details();
        return new Topology().setId(details.getId()).setName(details.getName()).setOwner(details.getTopologySubmitter())
            .setPriority(ObjectReader.getInt(details.getConf().get(Config.TOPOLOGY_PRIORITY), DEFAULT_PRIORITY))
            .setLaunchTimeSecs(details.getLaunchTime()).setRequestedWorkers(details.getNumWorkers())
            .setSettings(SettingText.select(details.getConf(), key -> key.startsWith(OwnerRules.PREFIX) || STORM_KEYS.contains(key)))
            .setTunables(topology.rules().tunables()).setComponents(new GraphEncoder(settings, topology).components())
            .setMaxHeapMb(topology.rules().maxHeapMb()).setProblems(topology.rules().problems())
            .setWorkers(workers(topology.workers())).setPrevious(workers(topology.previous())).setRebalancing(topology.isRebalancing())
            .setReportSecret(ReportSecret.of(details.getConf()));
    }

    private static List<Worker> workers(Map<WorkerSlot, Collection<ExecutorDetails>> bySlot) {
        List<Worker> workers = new ArrayList<>(bySlot.size());
        bySlot.forEach((slot, executors) -> workers.add(
            new Worker().setSupervisor(slot.getNodeId()).setPort(slot.getPort()).setExecutors(PackedExecutors.pack(executors))));
        workers.sort(Comparator.comparing(Worker::getSupervisor).thenComparingInt(Worker::getPort));
        return workers;
    }
}
