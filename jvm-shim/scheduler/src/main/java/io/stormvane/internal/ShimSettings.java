package io.stormvane.internal;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.storm.Config;
import org.apache.storm.DaemonConfig;

/** The few of Nimbus's settings that the shim acts on. The optimizer checks them all. */
final class ShimSettings {
    static final String REPORTS_ADDRESS = "stormvane.reports.address";

    private static final String TIMEOUT = "stormvane.timeout.ms";
    private static final String MIN_WORKER_CPU = "storm.worker.min.cpu.pcore.percent";
    private static final Set<String> STORMS_OWN = Set.of(Config.STORM_LOCAL_DIR, MIN_WORKER_CPU, Config.NIMBUS_SEEDS,
        Config.NIMBUS_THRIFT_PORT, Config.STORM_ZOOKEEPER_SERVERS, Config.TASK_REFRESH_POLL_SECS,
        DaemonConfig.RESOURCE_AWARE_SCHEDULER_PRIORITY_STRATEGY);
    private static final int DEFAULT_TIMEOUT_MILLIS = 5000;
    private static final int LEAST_TIMEOUT_MILLIS = 100;
    private static final int MOST_TIMEOUT_MILLIS = 3_600_000;

    private final Map<String, Object> conf;
    private final Map<String, String> values;
    private final List<String> problems = new ArrayList<>();
    private final int timeoutMillis;

    ShimSettings(Map<String, Object> conf) {
        this.conf = conf;
        values = SettingText.select(conf,
            key -> key.toLowerCase(Locale.ROOT).startsWith("stormvane") || STORMS_OWN.contains(key));
        timeoutMillis = text(TIMEOUT).map(this::parseTimeout).orElse(DEFAULT_TIMEOUT_MILLIS);
    }

    private int parseTimeout(String text) {
        double millis = text.matches("\\d+(\\.0)?") ? Double.parseDouble(text) : 0;
        if (millis >= LEAST_TIMEOUT_MILLIS && millis <= MOST_TIMEOUT_MILLIS) {
            return (int) millis;
        }
        problems.add("Ignored " + TIMEOUT + ": its value is not a whole number from "
            + LEAST_TIMEOUT_MILLIS + " to " + MOST_TIMEOUT_MILLIS + ".");
        return DEFAULT_TIMEOUT_MILLIS;
    }

    private Optional<String> text(String key) {
        return Optional.ofNullable(values.get(key)).map(String::strip).filter(value -> !value.isEmpty());
    }

    /** What the optimizer gets. */
    Map<String, String> values() {
        return values;
    }

    Map<String, String> tunables() {
        return Tunables.in(conf);
    }

    boolean validates() {
        return "io.stormvane.StormvaneValidator".equals(conf.get(DaemonConfig.NIMBUS_TOPOLOGY_VALIDATOR));
    }

    /** Null if workers run as their owners. Otherwise supervisors are taken to run as Nimbus does. */
    String workerUser() {
        return Boolean.TRUE.equals(conf.get(Config.SUPERVISOR_RUN_WORKER_AS_USER)) ? null : System.getProperty("user.name");
    }

    List<String> problems() {
        return problems;
    }

    int timeoutMillis() {
        return timeoutMillis;
    }

    Optional<String> shadowOf() {
        return text("stormvane.shadow.of");
    }

    /** The scheduler that placement is left to. Shadow mode leaves it all, and so comes first. */
    Optional<String> placementBy() {
        return text("stormvane.placement.by").filter(name -> shadowOf().isEmpty());
    }

    Optional<String> reportsAddress() {
        return text(REPORTS_ADDRESS);
    }

    /** Whether requests are hard limits. */
    boolean byResources() {
        return text("stormvane.packing").filter("resources"::equals).isPresent();
    }

    boolean keepsRecord() {
        return text("stormvane.record.enabled").filter("false"::equals).isEmpty();
    }

    Optional<String> validatorOf() {
        return text("stormvane.validator.of");
    }

    Optional<String> optimizerAddress() {
        return text("stormvane.optimizer.address");
    }

    Path stormHome() {
        return Path.of(System.getProperty("storm.home", "")).toAbsolutePath();
    }

    Path dataDir() {
        return stormHome().resolve(text("stormvane.data.dir")
            .orElseGet(() -> text(Config.STORM_LOCAL_DIR).orElse("storm-local") + "/stormvane"));
    }

    Optional<Path> certificateFile() {
        return text("stormvane.tls.cert.file").map(stormHome()::resolve);
    }

    Path binary() throws IOException {
        Optional<String> chosen = text("stormvane.optimizer.binary");
        if (chosen.isPresent()) {
            return stormHome().resolve(chosen.get());
        }
        try {
            Path jar = Path.of(ShimSettings.class.getProtectionDomain().getCodeSource().getLocation().toURI());
            return jar.resolveSibling("../bin/stormvane").normalize();
        } catch (URISyntaxException e) {
            throw new IOException("cannot tell where the jar is, so set stormvane.optimizer.binary", e);
        }
    }

    /** Whether a request differs from the default that Nimbus has under the key. */
    boolean differsFromDefault(String key, double request) {
        Object standard = conf.get(key);
        return !(standard instanceof Number) || ((Number) standard).doubleValue() != request;
    }
}
