package io.stormvane.internal;

import io.stormvane.internal.wire.Component;
import io.stormvane.internal.wire.Grouping;
import io.stormvane.internal.wire.Input;
import io.stormvane.internal.wire.Kind;
import io.stormvane.internal.wire.Request;
import io.stormvane.internal.wire.SharedMemory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.storm.Config;
import org.apache.storm.generated.ComponentCommon;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.scheduler.ExecutorDetails;
import org.apache.storm.scheduler.TopologyDetails;
import org.apache.storm.scheduler.resource.normalization.NormalizedResourceRequest;

/** Turns a topology's components, with their requests and inputs, into wire form. */
final class GraphEncoder {
    private final ShimSettings settings;
    private final TopologyDetails details;
    private final OwnerRules rules;

    GraphEncoder(ShimSettings settings, TopologyState topology) {
        this.settings = settings;
        details = topology.details();
        rules = topology.rules();
    }

    /** Goes by the executors, because the graph lacks what Storm adds, such as ackers. */
    List<Component> components() {
        Map<String, List<ExecutorDetails>> byComponent = new HashMap<>();
        details.getExecutorToComponent().forEach((executor, id) -> byComponent.computeIfAbsent(id, key -> new ArrayList<>()).add(executor));
        List<Component> components = new ArrayList<>();
        byComponent.forEach((id, executors) -> components.add(component(id, executors)));
        components.sort(Comparator.comparing(Component::getId));
        return components;
    }

    private Component component(String id, List<ExecutorDetails> executors) {
        Component component = new Component().setId(id).setKind(Kind.SYSTEM).setExecutors(PackedExecutors.pack(executors))
            .setRules(rules.of(id)).setSettings(rules.settingsOf(id)).setPartitioned(rules.readsPartitions(id));
        StormTopology graph = details.getTopology();
        if (graph == null) {
            return component;
        }
        if (graph.is_set_spouts() && graph.get_spouts().containsKey(id)) {
            component.setKind(Kind.SPOUT);
        } else if (graph.is_set_bolts() && graph.get_bolts().containsKey(id)) {
            component.setKind(Kind.BOLT).setInputs(inputs(graph.get_bolts().get(id).get_common()));
        }
        component.setRequest(request(details.getTotalResources(executors.get(0))));
        details.getSharedMemoryRequests(executors.subList(0, 1)).stream().filter(Objects::nonNull)
            .map(used -> new SharedMemory(used.get_name(), used.get_on_heap(), used.get_off_heap_worker(), used.get_off_heap_node()))
            .sorted(Comparator.comparing(SharedMemory::getName)).forEach(component.getRequest()::addToShared);
        return component;
    }

    private Request request(NormalizedResourceRequest request) {
        Map<String, Double> generic = request.toNormalizedMap();
        NormalizedResourceRequest.removeNonGenericResources(generic);
        return new Request().setCpuPercent(request.getTotalCpu()).setGeneric(generic)
            .setOnHeapMb(request.getOnHeapMemoryMb()).setOffHeapMb(request.getOffHeapMemoryMb())
            .setDeclaredCpu(settings.differsFromDefault(Config.TOPOLOGY_COMPONENT_CPU_PCORE_PERCENT, request.getTotalCpu()))
            .setDeclaredMemory(
                settings.differsFromDefault(Config.TOPOLOGY_COMPONENT_RESOURCES_ONHEAP_MEMORY_MB, request.getOnHeapMemoryMb()));
    }

    private static List<Input> inputs(ComponentCommon common) {
        List<Input> inputs = new ArrayList<>();
        common.get_inputs().forEach((stream, grouping) ->
            inputs.add(new Input(stream.get_componentId(), stream.get_streamId(), grouping(grouping))));
        inputs.sort(Comparator.comparing(Input::getSource).thenComparing(Input::getStream));
        return inputs;
    }

    private static Grouping grouping(org.apache.storm.generated.Grouping grouping) {
        switch (grouping.getSetField()) {
            case FIELDS:
                return grouping.get_fields().isEmpty() ? Grouping.GLOBAL : Grouping.FIELDS;
            case SHUFFLE:
                return Grouping.SHUFFLE;
            case LOCAL_OR_SHUFFLE:
                return Grouping.LOCAL_OR_SHUFFLE;
            case ALL:
                return Grouping.ALL;
            case NONE:
                return Grouping.NONE;
            case DIRECT:
                return Grouping.DIRECT;
            default:
                return Grouping.CUSTOM;
        }
    }
}
