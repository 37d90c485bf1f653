package io.stormvane.internal.runtime;

import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.apache.storm.task.TopologyContext;

/** The wrappers' state, as gauges in Storm's registry. Any reporter gets them there, and the metrics plugin goes by these names. */
public enum WrapperGauge {
    REPLAYED, DEAD_LETTERS, UNSENT, UNSTORED, STORE_WAIT_MS, STORE_FAILURES, LOST, LOSS_ALARMS;

    public String gaugeName() {
        return "stormvane-" + name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** If two wrappers of a kind are nested, the first has the name. */
    public void show(TopologyContext context, LongSupplier value) {
        if (context.getTaskData(gaugeName()) == null) {
            context.setTaskData(gaugeName(), value);
            context.registerGauge(gaugeName(), value::getAsLong);
        }
    }

    public AtomicLong counter(TopologyContext context) {
        AtomicLong counter = new AtomicLong();
        show(context, counter::get);
        return counter;
    }
}
