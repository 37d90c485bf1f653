package io.stormvane.internal.lab;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.minidev.json.JSONValue;
import org.apache.storm.generated.Bolt;
import org.apache.storm.generated.ComponentCommon;
import org.apache.storm.generated.ComponentObject;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.generated.Grouping;
import org.apache.storm.generated.NullStruct;
import org.apache.storm.generated.SpoutSpec;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.generated.StreamInfo;
import org.apache.storm.scheduler.ExecutorDetails;
import org.apache.storm.scheduler.SupervisorDetails;
import org.apache.storm.scheduler.TopologyDetails;

/** Turns a cluster file, which the benchmark has checked, into what Nimbus hands a scheduler. */
final class ClusterFile {
    private final Request file;
    private final Map<String, SupervisorDetails> supervisors = new HashMap<>();
    private final Map<String, List<String>> racks = new HashMap<>();

    /** Nodes are named by their position in the file, from 0. */
    ClusterFile(Request file) {
        this.file = file;
        for (Request group : file.list("node_groups")) {
            Map<String, Double> capacity = new HashMap<>(Map.of(
                "cpu.pcore.percent", group.amount("cpu_percent"), "memory.mb", group.amount("memory_mb")));
            group.map("resources").forEach((name, amount) -> capacity.put(name, ((Number) amount).doubleValue()));
            List<Integer> ports = IntStream.rangeClosed(1, group.number("slots")).boxed().collect(Collectors.toList());
            for (int i = 0; i < group.number("nodes"); i++) {
                String id = String.format("%06d", supervisors.size());
                supervisors.put(id, new SupervisorDetails(id, id, null, ports, capacity));
                racks.computeIfAbsent(group.text("rack"), rack -> new ArrayList<>()).add(id);
            }
        }
    }

    Map<String, SupervisorDetails> supervisors() {
        return new HashMap<>(supervisors);
    }

    Map<String, List<String>> racks() {
        return racks;
    }

    /** In the file's order. Their ids end with the suffix. */
    List<TopologyDetails> topologies(Map<String, Object> nimbusConf, String suffix) {
        List<TopologyDetails> topologies = new ArrayList<>();
        for (Request topology : file.list("topologies")) {
            Map<String, Object> conf = new HashMap<>(nimbusConf);
            conf.putAll(topology.map("conf"));
            conf.put("topology.name", topology.text("name"));
            Map<ExecutorDetails, String> executors = new HashMap<>();
            StormTopology graph = new StormTopology(new HashMap<>(), new HashMap<>(), new HashMap<>());
            addExecutors(executors, "__acker", topology.number("ackers"));
            for (Request component : topology.list("components")) {
                addExecutors(executors, component.text("name"), component.number("executors"));
                addComponent(graph, component);
            }
            graph.get_bolts().values().forEach(bolt -> bolt.get_common().get_inputs().keySet().forEach(input -> declare(graph, input)));
            int workers = ((Number) conf.get("topology.workers")).intValue();
            String id = topology.text("name") + suffix;
            topologies.add(new TopologyDetails(id, conf, graph, workers, executors, topologies.size(), "owner"));
        }
        return topologies;
    }

    private static void addExecutors(Map<ExecutorDetails, String> executors, String component, int count) {
        for (int i = 0; i < count; i++) {
            executors.put(new ExecutorDetails(executors.size() + 1, executors.size() + 1), component);
        }
    }

    private static void addComponent(StormTopology graph, Request component) {
        ComponentCommon common = new ComponentCommon(new HashMap<>(), new HashMap<>());
        common.set_parallelism_hint(component.number("executors"));
        common.set_json_conf(JSONValue.toJSONString(component.map("conf")));
        component.list("inputs").forEach(input ->
            common.put_to_inputs(new GlobalStreamId(input.text("from"), input.text("stream")), grouping(input.text("grouping"))));
        ComponentObject noCode = ComponentObject.serialized_java(new byte[0]);
        if (component.text("kind").equals("spout")) {
            graph.put_to_spouts(component.text("name"), new SpoutSpec(noCode, common));
        } else {
            graph.put_to_bolts(component.text("name"), new Bolt(noCode, common));
        }
    }

    private static void declare(StormTopology graph, GlobalStreamId stream) {
        SpoutSpec spout = graph.get_spouts().get(stream.get_componentId());
        ComponentCommon sender = spout == null ? graph.get_bolts().get(stream.get_componentId()).get_common() : spout.get_common();
        sender.put_to_streams(stream.get_streamId(), new StreamInfo(List.of("key"), false));
    }

    private static Grouping grouping(String name) {
        switch (name) {
            case "fields":
                return Grouping.fields(List.of("key"));
            case "global":
                return Grouping.fields(List.of());
            case "custom":
                return Grouping.custom_serialized(new byte[0]);
            default:
                return new Grouping(Grouping._Fields.findByName(name), new NullStruct());
        }
    }
}
