package io.stormvane.internal;

import io.stormvane.internal.wire.Guarantee;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.storm.DaemonConfig;
import org.apache.storm.scheduler.utils.ConfigLoaderFactoryService;
import org.apache.storm.scheduler.utils.IConfigLoader;
import org.apache.storm.utils.Utils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Owners' guarantees, from where the ResourceAwareScheduler takes them. A loader may call a server, so it has a thread of its own. */
final class Guarantees {
    static final Guarantees NONE = new Guarantees(0);

    private static final Logger LOG = LoggerFactory.getLogger(Guarantees.class);
    private static final String POOLS = DaemonConfig.RESOURCE_AWARE_SCHEDULER_USER_POOLS;
    private static final int RELOAD_SECONDS = 60;

    private final CountDownLatch loaded;
    private volatile Map<String, Map<String, Double>> byOwner = Map.of();
    private ScheduledExecutorService thread;
    private IConfigLoader loader;

    private Guarantees(int loadsToAwait) {
        loaded = new CountDownLatch(loadsToAwait);
    }

    static Guarantees start(Map<String, Object> conf) {
        Guarantees guarantees = new Guarantees(1);
        guarantees.thread = Daemons.executor("stormvane-guarantees");
        guarantees.thread.scheduleWithFixedDelay(() -> guarantees.load(conf), 0, RELOAD_SECONDS, TimeUnit.SECONDS);
        return guarantees;
    }

    private void load(Map<String, Object> conf) {
        try {
            if (loader == null && conf.get(DaemonConfig.SCHEDULER_CONFIG_LOADER_URI) != null) {
                loader = ConfigLoaderFactoryService.createConfigLoader(conf);
            }
            Object pools = loader == null ? null : loader.load(POOLS);
            if (pools == null) {
                pools = Utils.findAndReadConfigFile("user-resource-pools.yaml", false).getOrDefault(POOLS, conf.get(POOLS));
            }
            byOwner = amounts(pools == null ? Map.of() : (Map<?, ?>) pools);
            loaded.countDown();
        } catch (RuntimeException | LinkageError e) {
            LOG.error("Stormvane: cannot read {}, which must map each owner to numbers for cpu and memory", POOLS, e);
        }
    }

    private static Map<String, Map<String, Double>> amounts(Map<?, ?> pools) {
        Map<String, Map<String, Double>> amounts = new HashMap<>();
        pools.forEach((owner, pool) -> {
            Map<String, Double> own = amounts.computeIfAbsent(String.valueOf(owner), name -> new HashMap<>());
            ((Map<?, ?>) pool).forEach((resource, amount) -> own.put(String.valueOf(resource), ((Number) amount).doubleValue()));
        });
        return amounts;
    }

    Map<String, Map<String, Double>> byOwner() {
        return byOwner;
    }

    /** Waits for the first load, because a round without the guarantees could evict the wrong owner. */
    Map<String, Guarantee> encode(Deadline deadline) throws NoPlanException {
        try {
            if (!loaded.await(deadline.millisLeft(), TimeUnit.MILLISECONDS)) {
                throw new NoPlanException("the guarantees in " + POOLS + " could not be read yet");
            }
        } catch (InterruptedException e) {
            throw new NoPlanException("the round was interrupted");
        }
        Map<String, Guarantee> wire = new HashMap<>();
        byOwner.forEach((owner, pool) -> wire.put(owner, guarantee(pool)));
        return wire;
    }

    private static Guarantee guarantee(Map<String, Double> pool) {
        Map<String, Double> generic = new HashMap<>(pool);
        generic.remove("cpu");
        generic.remove("memory");
        return new Guarantee(pool.getOrDefault("cpu", 0.0), pool.getOrDefault("memory", 0.0)).setGeneric(generic);
    }

    void close() {
        if (thread != null) {
            thread.shutdown();
        }
    }
}
