package io.stormvane.internal.lab;

import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.utils.Utils;

/** Builds the topologies of storm-perf from its jar, which the conf names in topology.classpath. */
final class StormPerf {
    private static final String PACKAGE = "org.apache.storm.perf.";

    private StormPerf() {
    }

    /** Whether the workload is named as storm-perf names its classes. */
    static boolean has(String workload) {
        return workload.endsWith("Topo");
    }

    /** It goes round the class's main method, which fixes the topology's name, blocks, and kills it in the end. */
    static StormTopology build(String workload, Map<String, Object> conf) {
        Path jar = Path.of(String.valueOf(conf.get(Config.TOPOLOGY_CLASSPATH)));
        try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()})) {
            Method getTopology = loader.loadClass(PACKAGE + workload).getDeclaredMethod("getTopology", Map.class);
            getTopology.setAccessible(true);
            return (StormTopology) getTopology.invoke(null, conf);
        } catch (IOException | ReflectiveOperationException e) {
            throw new IllegalArgumentException("cannot build " + workload + " from " + jar + ": " + e, e);
        }
    }

    /** Adds to the hooks that the topology would have had, as a topology's list replaces the cluster's. */
    static void countAcks(Map<String, Object> conf) {
        String key = Config.TOPOLOGY_AUTO_TASK_HOOKS;
        Object present = conf.getOrDefault(key, Utils.readStormConfig().get(key));
        List<Object> hooks = new ArrayList<>();
        if (present != null) {
            hooks.addAll((List<?>) present);
        }
        hooks.add(AckCounter.class.getName());
        conf.put(key, hooks);
    }
}
