package io.stormvane;

import io.stormvane.internal.Shim;
import java.util.Map;
import org.apache.storm.metric.StormMetricsRegistry;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.Topologies;
import org.apache.storm.scheduler.resource.ResourceAwareScheduler;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands Nimbus's scheduling rounds to the Stormvane optimizer. Name this class in {@code storm.scheduler}.
 *
 * <p>Nimbus exits on anything that a scheduler throws, so no method here lets anything escape. Nothing of the
 * superclass runs: Nimbus shows resource figures and guarantees in its UI only for a scheduler of that type.
 */
public class StormvaneScheduler extends ResourceAwareScheduler {
    private static final Logger LOG = LoggerFactory.getLogger(StormvaneScheduler.class);

    private final Shim shim = new Shim();

    @Override
    public void prepare(Map<String, Object> conf, StormMetricsRegistry metricsRegistry) {
        contain("prepare", () -> shim.prepare(conf, metricsRegistry));
    }

    @Override
    public void schedule(Topologies topologies, Cluster cluster) {
        contain("schedule", () -> shim.schedule(topologies, cluster));
        // A leftover interrupt would stop Nimbus's timer, and all scheduling with it, without a word.
        // Shutdown does not depend on it: the timer checks a flag of its own.
        Thread.interrupted();
    }

    @Override
    public Map<String, Map<String, Double>> config() {
        try {
            return Map.copyOf(shim.config());
        } catch (Throwable failure) {
            LOG.error("Stormvane: config failed", failure);
            return Map.of();
        }
    }

    @Override
    public void cleanup() {
        contain("cleanup", shim::cleanup);
    }

    private static void contain(String step, Runnable body) {
        try {
            body.run();
        } catch (Throwable failure) {
            LOG.error("Stormvane: {} failed, and Nimbus carries on", step, failure);
        }
    }
}
