package io.stormvane.internal.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import net.minidev.json.JSONValue;
import org.apache.storm.generated.ExecutorSummary;
import org.apache.storm.generated.KillOptions;
import org.apache.storm.generated.Nimbus;
import org.apache.storm.generated.RebalanceOptions;
import org.apache.storm.generated.TopologyInfo;
import org.apache.storm.thrift.TException;
import org.apache.storm.utils.NimbusClient;
import org.apache.storm.utils.Utils;

/**
 * The lab's witness: it asks Nimbus through Storm's own client, and reads YAML with Storm's own parser.
 * Each line of input is a JSON request, and gets one line of JSON in answer.
 */
public final class LabClient {
    private LabClient() {
    }

    /** Runs until standard input ends. */
    public static void main(String[] args) throws IOException {
        PrintStream answers = new PrintStream(System.out, true, UTF_8);
        System.setOut(System.err);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            Map<String, Object> answer = new HashMap<>();
            try {
                answer.put("result", perform(new Request(Utils.parseJson(line))));
            } catch (TException | RuntimeException e) {
                answer.put("error", e.toString());
            }
            answers.println(JSONValue.toJSONString(answer));
        }
        System.exit(0);
    }

    private static Map<String, Object> perform(Request request) throws TException {
        switch (request.text("call")) {
            case "parse":
                return Utils.findAndReadConfigFile(request.text("name"), false);
            case "sql":
                return Map.of("numbers", Stores.run(request.text("url"), request.text("statement")));
            case "letters":
                return Map.of("numbers", Stores.letters(request.text("broker"), request.text("topic")));
            case "submit":
                // This is how `storm jar --jars` tells the submitter.
                System.setProperty("storm.dependency.jars", String.join(",", request.texts("jars")));
                Submit.submit(request);
                return Map.of();
            default:
                try (NimbusClient client = connect()) {
                    return askNimbus(client.getClient(), request);
                }
        }
    }

    @SuppressWarnings("deprecation") // Its replacement does not exist in Storm 2.6.0.
    private static NimbusClient connect() {
        return NimbusClient.getConfiguredClient(Utils.readStormConfig());
    }

    private static Map<String, Object> askNimbus(Nimbus.Iface nimbus, Request request) throws TException {
        String name = request.text("name");
        switch (request.text("call")) {
            case "cluster":
                List<String> names = new ArrayList<>();
                nimbus.getTopologySummaries().forEach(topology -> names.add(topology.get_name()));
                return Map.of("supervisors", nimbus.getClusterInfo().get_supervisors_size(), "topologies", names);
            case "topology":
                return describe(nimbus.getTopologyInfoByName(name));
            case "activate":
                nimbus.activate(name);
                return Map.of();
            case "deactivate":
                nimbus.deactivate(name);
                return Map.of();
            case "dependencies":
                Map<String, Object> stored = new TreeMap<>();
                for (String key : nimbus.getUserTopology(nimbus.getTopologySummaryByName(name).get_id()).get_dependency_jars()) {
                    stored.put(key, nimbus.isRemoteBlobExists(key));
                }
                return stored;
            case "kill":
                KillOptions kill = new KillOptions();
                kill.set_wait_secs(0);
                nimbus.killTopologyWithOpts(name, kill);
                return Map.of();
            case "rebalance":
                RebalanceOptions rebalance = new RebalanceOptions();
                rebalance.set_wait_secs(request.number("wait"));
                rebalance.set_num_workers(request.number("workers"));
                request.counts("executors").forEach(rebalance::put_to_num_executors);
                nimbus.rebalance(name, rebalance);
                return Map.of();
            default:
                throw new IllegalArgumentException("unknown call " + request.text("call"));
        }
    }

    private static Map<String, Object> describe(TopologyInfo info) {
        Map<String, Map<Integer, String>> workers = new TreeMap<>();
        long acked = 0;
        for (ExecutorSummary executor : info.get_executors()) {
            workers.computeIfAbsent(executor.get_host() + ":" + executor.get_port(), slot -> new TreeMap<>())
                .put(executor.get_executor_info().get_task_start(), executor.get_component_id());
            if (executor.is_set_stats() && executor.get_stats().get_specific().is_set_spout()) {
                Map<String, Map<String, Long>> byWindow = executor.get_stats().get_specific().get_spout().get_acked();
                acked += byWindow.getOrDefault(":all-time", Map.of()).values().stream().mapToLong(Long::longValue).sum();
            }
        }
        return Map.of("id", info.get_id(), "status", info.get_status(), "workers", workers, "acked", acked,
            "requested_cpu", info.get_requested_cpu(), "owner", info.get_owner(),
            "sched_status", info.is_set_sched_status() ? info.get_sched_status() : "");
    }
}
