package io.stormvane.internal;

import io.stormvane.internal.wire.Rules;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.storm.Config;
import org.apache.storm.Constants;
import org.apache.storm.generated.SharedMemory;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.ExecutorDetails;
import org.apache.storm.scheduler.SupervisorDetails;
import org.apache.storm.scheduler.WorkerSlot;
import org.apache.storm.scheduler.resource.normalization.NormalizedResourceRequest;

/** The hard rules, for the fallback. It errs on the safe side: shared memory counts once for each component in a worker. */
final class Room {
    private static final String CPU = Constants.COMMON_CPU_RESOURCE_NAME;
    private static final String MEMORY = Constants.COMMON_TOTAL_MEMORY_RESOURCE_NAME;

    private final Cluster cluster;
    private final TopologyState topology;
    private final OwnerRules rules;
    private final boolean byResources;
    private final boolean oneExecutor;
    private final boolean oneComponent;
    private final Map<String, Need> needs = new HashMap<>();
    private final Map<String, Site> sites = new HashMap<>();

    /** What an executor of one component takes. */
    private static final class Need {
        private final Map<String, Double> generic = new HashMap<>();
        private String component;
        private Rules rules;
        private double cpu;
        private double heapMb;
        private double memoryMb;
        private double sharedHeapMb;
        private double sharedMb;
    }

    /** What a supervisor has left, and how many executors of each component it has. */
    private static final class Site {
        private final Map<String, Double> generic = new HashMap<>();
        private final Map<String, Integer> executors = new HashMap<>();
        private Set<String> tags = Set.of();
        private double cpu;
        private double memoryMb;
    }

    /** The planned workers take their room, although the cluster does not have them yet. */
    Room(Cluster cluster, TopologyState topology, Map<WorkerSlot, Collection<ExecutorDetails>> planned, boolean byResources) {
        this.cluster = cluster;
        this.topology = topology;
        this.byResources = byResources;
        rules = topology.rules();
        oneExecutor = rules.isOn(Config.TOPOLOGY_RAS_ONE_EXECUTOR_PER_WORKER);
        oneComponent = rules.isOn(Config.TOPOLOGY_RAS_ONE_COMPONENT_PER_WORKER);
        topology.slots().forEach((executor, slot) -> site(slot.getNodeId()).executors.merge(need(executor).component, 1, Integer::sum));
        planned.forEach((slot, executors) -> executors.forEach(workerIn(slot)::add));
    }

    /** Those with tags first, and where requests bind, the larger before the smaller. */
    Comparator<ExecutorDetails> hardestFirst() {
        return Comparator.comparingInt((ExecutorDetails executor) ->
                -need(executor).rules.getRequiredTagsSize() - need(executor).rules.getForbiddenTagsSize())
            .thenComparingDouble(executor -> byResources ? -need(executor).cpu : 0)
            .thenComparingDouble(executor -> byResources ? -need(executor).memoryMb : 0);
    }

    /** An empty worker, which takes nothing from its supervisor until it has an executor. */
    Worker workerIn(WorkerSlot slot) {
        return new Worker(slot);
    }

    private Need need(ExecutorDetails executor) {
        return needs.computeIfAbsent(topology.details().getComponentFromExecutor(executor), component -> {
            Need need = new Need();
            need.component = component;
            need.rules = rules.of(component);
            NormalizedResourceRequest request = byResources ? topology.details().getTotalResources(executor) : null;
            if (request != null) {
                need.cpu = request.getTotalCpu();
                need.heapMb = request.getOnHeapMemoryMb();
                need.memoryMb = request.getTotalMemoryMb();
                need.generic.putAll(request.toNormalizedMap());
                NormalizedResourceRequest.removeNonGenericResources(need.generic);
                need.generic.values().removeIf(amount -> amount <= 0);
                for (SharedMemory region : topology.details().getSharedMemoryRequests(List.of(executor))) {
                    need.sharedHeapMb += region.get_on_heap();
                    need.sharedMb += region.get_on_heap() + region.get_off_heap_worker() + region.get_off_heap_node();
                }
            }
            return need;
        });
    }

    private Site site(String supervisorId) {
        return sites.computeIfAbsent(supervisorId, id -> {
            Site site = new Site();
            SupervisorDetails supervisor = cluster.getSupervisorById(id);
            if (supervisor != null) {
                site.tags = new HashSet<>(OwnerRules.tagsOf(supervisor));
            }
            if (supervisor != null && byResources) {
                site.generic.putAll(cluster.getAvailableResources(supervisor).toNormalizedMap());
                site.cpu = site.generic.getOrDefault(CPU, 0.0);
                site.memoryMb = site.generic.getOrDefault(MEMORY, 0.0);
            }
            return site;
        });
    }

    /** A worker in the making. */
    final class Worker {
        private final WorkerSlot slot;
        private final Site site;
        private final List<ExecutorDetails> executors = new ArrayList<>();
        private final Set<String> components = new HashSet<>();
        private double cpu;
        private double heapMb;

        private Worker(WorkerSlot slot) {
            this.slot = slot;
            site = site(slot.getNodeId());
        }

        WorkerSlot slot() {
            return slot;
        }

        List<ExecutorDetails> executors() {
            return executors;
        }

        boolean takes(ExecutorDetails executor) {
            Need need = need(executor);
            return (!byResources || affords(need) && tolerates(need)) && rules.admits(need.component, site.tags);
        }

        private boolean affords(Need need) {
            double first = components.contains(need.component) ? 0 : 1;
            return addedCpu(need) <= Math.max(0, site.cpu) && need.memoryMb + first * need.sharedMb <= Math.max(0, site.memoryMb)
                && (rules.maxHeapMb() <= 0 || heapMb + need.heapMb + first * need.sharedHeapMb <= rules.maxHeapMb())
                && need.generic.entrySet().stream().allMatch(each -> each.getValue() <= site.generic.getOrDefault(each.getKey(), 0.0));
        }

        private boolean tolerates(Need need) {
            int most = need.rules.getMaxPerNode();
            boolean alone = executors.isEmpty() || !oneExecutor && (!oneComponent || components.contains(need.component));
            return alone && Collections.disjoint(components, need.rules.getIncompatible())
                && (most == 0 || site.executors.getOrDefault(need.component, 0) < most);
        }

        private double addedCpu(Need need) {
            double least = cluster.getMinWorkerCpu();
            return Math.max(least, cpu + need.cpu) - (executors.isEmpty() ? 0 : Math.max(least, cpu));
        }

        void add(ExecutorDetails executor) {
            Need need = need(executor);
            site.cpu -= addedCpu(need);
            cpu += need.cpu;
            double first = components.add(need.component) ? 1 : 0;
            heapMb += need.heapMb + first * need.sharedHeapMb;
            site.memoryMb -= need.memoryMb + first * need.sharedMb;
            need.generic.forEach((name, amount) -> site.generic.merge(name, -amount, Double::sum));
            site.executors.merge(need.component, 1, Integer::sum);
            executors.add(executor);
        }
    }
}
