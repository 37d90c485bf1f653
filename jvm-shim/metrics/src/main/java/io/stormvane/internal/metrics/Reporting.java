package io.stormvane.internal.metrics;

import io.stormvane.internal.metrics.wire.Report;
import java.io.IOException;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.storm.Config;
import org.apache.storm.utils.Utils;

/**
 * The plugin's threads: one for each Nimbus host, so that one which hangs holds up no other, one that reads lag,
 * one that watches the user's own threads once there are any, and one that sets the spouts' gates likewise.
 */
final class Reporting {
    /** Each reading is a request to the brokers for every partition. */
    private static final long SHORTEST_LAG_PERIOD_MILLIS = 2_000;
    private static final long LONGEST_LAG_PERIOD_MILLIS = 15_000;
    /** Lag is read so long before a report is due, so that an overload shows in the first one that could tell of it. */
    private static final long LAG_LEAD_MILLIS = 1_000;
    private static final long MILLIS_AFTER_TROUBLE = 10_000;

    private final WorkerProbe worker;
    private final CountDownLatch closed = new CountDownLatch(1);
    private final AtomicBoolean setsGates = new AtomicBoolean();
    /** By Nimbus host, how long its sender last chose to wait. */
    private final Map<String, Long> pausesMillis = new ConcurrentHashMap<>();
    private volatile long nextReportNanos;

    Reporting(WorkerProbe worker) {
        this.worker = worker;
    }

    /** Returns at once. */
    void start() {
        thread("stormvane-lag", () -> {
            try {
                startSenders();
                worker.prepareSizer();
            } catch (Throwable e) {
                worker.trouble(e);
            }
            repeat(() -> {
                worker.readLag();
                return millisUntilLagIsDue();
            });
        });
    }

    private long reportMillis() {
        return pausesMillis.values().stream().min(Long::compare).orElse(0L);
    }

    private long millisUntilLagIsDue() {
        long period = Math.min(LONGEST_LAG_PERIOD_MILLIS, Math.max(SHORTEST_LAG_PERIOD_MILLIS, reportMillis()));
        long millis = Math.floorMod(TimeUnit.NANOSECONDS.toMillis(nextReportNanos - System.nanoTime()) - LAG_LEAD_MILLIS, period);
        return millis < period / 2 ? millis + period : millis;
    }

    void watchHelpers() {
        thread("stormvane-helpers", () -> repeat(worker.helperWatch()::sample));
    }

    void setGates(Dials dials) {
        if (!setsGates.getAndSet(true)) {
            thread("stormvane-gates", () -> repeat(dials::tick));
        }
    }

    /** Goes by the supervisor's storm.yaml, which is newer than the topology's copy of Nimbus's, and not its owner's to change. */
    private void startSenders() throws UnknownHostException {
        Map<String, Object> conf = Utils.readStormConfig();
        String host = Utils.hostname();
        NodeProbe node = WorkerProbe.node(conf);
        Supplier<Report> reports = () -> worker.report(host, node);
        for (Object seed : new HashSet<>((List<?>) conf.get(Config.NIMBUS_SEEDS))) {
            thread("stormvane-reports-" + seed, () -> {
                try (Sender sender = new Sender(seed.toString(), () -> entry(conf), reports)) {
                    repeat(() -> {
                        long millis = sender.send();
                        pausesMillis.put(seed.toString(), millis);
                        if (millis == reportMillis()) {
                            nextReportNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
                        }
                        return millis;
                    });
                }
            });
        }
    }

    /** Nimbus hosts may listen at different ports, or at another than when the topology was submitted. */
    private Entry entry(Map<String, Object> supervisorConf) throws IOException {
        Path bundles = Credential.folderBesideJar();
        Object secret = worker.conf().get(SecretKey.NAME);
        if (secret == null) {
            return new BundleEntry(bundles);
        }
        IntStream named = Stream.of(supervisorConf, worker.conf()).map(conf -> String.valueOf(conf.get("stormvane.reports.address")))
            .map(address -> address.substring(address.lastIndexOf(':') + 1)).filter(port -> port.matches("\\d{1,5}"))
            .mapToInt(Integer::parseInt);
        return new SecretEntry(worker.topology(), secret.toString(),
            IntStream.concat(named, Credential.readAll(bundles).stream().mapToInt(Credential::port)).distinct().toArray());
    }

    /** Runs the step until the worker ends. Each run says how long to wait for the next. */
    private void repeat(LongSupplier step) {
        long millis = 0;
        try {
            while (!closed.await(millis, TimeUnit.MILLISECONDS)) {
                try {
                    millis = step.getAsLong();
                } catch (Throwable e) {
                    worker.trouble(e);
                    millis = MILLIS_AFTER_TROUBLE;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void thread(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        // Storm's default handler ends the process.
        thread.setUncaughtExceptionHandler((ended, cause) -> worker.trouble(cause));
        thread.start();
    }

    void close() {
        closed.countDown();
    }
}
