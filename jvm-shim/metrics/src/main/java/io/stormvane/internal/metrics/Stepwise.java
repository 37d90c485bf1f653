package io.stormvane.internal.metrics;

import io.stormvane.internal.pressure.Pressure;
import io.stormvane.internal.pressure.Throttle;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.storm.daemon.StormCommon;
import org.apache.storm.task.TopologyContext;

/** Stepwise backpressure for a topology whose conf asks for it. */
public final class Stepwise {
    private static final String WAIT_MILLIS = "topology.stormvane.backpressure.wait.millis";

    private Stepwise() {
    }

    /** Returns a spout's throttle. With ackers it does nothing, since a spout that waits in a hook would take no acks. */
    public static Optional<Throttle> fit(Map<String, Object> conf, TopologyContext context) {
        long millis = millisIn(conf);
        if (millis <= 0 || StormCommon.hasAckers(conf)) {
            return Optional.empty();
        }
        if (context.getRawTopology().get_bolts().containsKey(context.getThisComponentId())) {
            Pressure.shortenQueue(context, Duration.ofMillis(millis));
        }
        boolean spout = context.getRawTopology().get_spouts().containsKey(context.getThisComponentId());
        return spout ? Pressure.throttle(context) : Optional.empty();
    }

    /** The optimizer names a value that is no number. */
    private static long millisIn(Map<String, Object> conf) {
        try {
            return Pace.whole(conf.get(WAIT_MILLIS));
        } catch (NumberFormatException e) {
            return 0;
        }
    }
}
