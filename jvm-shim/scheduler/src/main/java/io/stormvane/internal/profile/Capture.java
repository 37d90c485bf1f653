package io.stormvane.internal.profile;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import org.apache.storm.generated.ClusterSummary;
import org.apache.storm.generated.Nimbus;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.utils.NimbusClient;
import org.apache.storm.utils.Utils;

/** Runs a user's main class as `storm jar` would, but writes the first topology that it submits into a folder. No Nimbus is called. */
public final class Capture {
    private Capture() {
    }

    /** The arguments are the folder, the main class, and its own. */
    public static void main(String[] args) throws Throwable {
        Path folder = Path.of(args[0]);
        Object nimbus = Proxy.newProxyInstance(Capture.class.getClassLoader(), new Class<?>[] {Nimbus.Iface.class},
            (proxy, method, arguments) -> answer(folder, method, arguments));
        // It holds for as long as the process, since the user's code may submit from another thread.
        new NimbusClient.LocalOverride((Nimbus.Iface) nimbus);
        try {
            Class.forName(args[1]).getMethod("main", String[].class).invoke(null, (Object) Arrays.copyOfRange(args, 2, args.length));
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private static Object answer(Path folder, Method method, Object[] arguments) throws IOException {
        switch (method.getName()) {
            case "isTopologyNameAllowed":
                return true;
            case "getClusterInfo":
                return new ClusterSummary(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
            case "getTopologySummaries":
                return new ArrayList<>();
            case "beginFileUpload":
                return "nowhere";
            case "uploadChunk":
            case "finishFileUpload":
                return null;
            case "submitTopology":
            case "submitTopologyWithOpts":
                Files.writeString(folder.resolve("name"), (String) arguments[0]);
                Files.writeString(folder.resolve("conf"), (String) arguments[2]);
                Files.write(folder.resolve("graph"), Utils.thriftSerialize((StormTopology) arguments[3]));
                // Whatever it would do next takes the topology for running.
                System.exit(0);
                return null;
            default:
                throw new UnsupportedOperationException("no Nimbus answers " + method.getName() + " while a topology is read");
        }
    }
}
