package io.stormvane.internal;

import io.stormvane.StormvaneScheduler;
import java.util.Map;
import java.util.Objects;
import org.apache.storm.metric.StormMetricsRegistry;
import org.apache.storm.scheduler.IScheduler;

/** The scheduler that goes on placing workers. It takes as long as it did before Stormvane came. */
final class ShadowedScheduler {
    private final String className;
    private final IScheduler scheduler;
    private final Throwable failure;

    ShadowedScheduler(String className, Map<String, Object> conf, StormMetricsRegistry registry) {
        this.className = className;
        IScheduler prepared = null;
        Throwable cause = null;
        try {
            IScheduler made = Class.forName(className).asSubclass(IScheduler.class).getConstructor().newInstance();
            if (made instanceof StormvaneScheduler) {
                throw new IllegalArgumentException("Stormvane cannot shadow itself");
            }
            made.prepare(conf, registry);
            prepared = made;
        } catch (Throwable e) {
            cause = e;
        }
        scheduler = prepared;
        failure = cause;
    }

    String className() {
        return className;
    }

    void schedule(RoundState state) throws NoPlanException {
        if (scheduler == null) {
            throw new NoPlanException("the scheduler " + className + " cannot be used: " + failure, failure);
        }
        Checkpoint checkpoint = new Checkpoint(state.cluster());
        try {
            scheduler.schedule(state.asGiven(), state.cluster());
        } catch (Throwable e) {
            checkpoint.restore();
            throw new NoPlanException(className + " failed with " + e, e);
        }
    }

    @SuppressWarnings("unchecked") // IScheduler.config returns a raw Map.
    Map<String, Map<String, Double>> config() {
        return scheduler == null ? Map.of() : Objects.requireNonNullElse((Map<String, Map<String, Double>>) scheduler.config(), Map.of());
    }

    void cleanup() {
        if (scheduler != null) {
            scheduler.cleanup();
        }
    }
}
