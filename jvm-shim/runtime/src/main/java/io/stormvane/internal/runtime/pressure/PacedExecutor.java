package io.stormvane.internal.runtime.pressure;

import io.stormvane.internal.runtime.WrapperGauge;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.apache.storm.task.TopologyContext;

/** An executor as the router sees it. Its tasks share a queue and a thread, and so a signal and a throttle. */
final class PacedExecutor {
    final int task;
    final Neighbours neighbours;
    final Throttle throttle;

    private final Sensor sensor;
    private final LongSupplier backlog;
    private final AtomicLong throttledMillis;
    private final AtomicLong loadedMillis;
    private long counted;
    private double rate;

    /** A spout has no backlog. */
    PacedExecutor(TopologyContext context, Throttle throttle, Sensor sensor, LongSupplier backlog) {
        task = context.getThisTaskId();
        neighbours = new Neighbours(context);
        this.throttle = throttle;
        this.sensor = sensor;
        this.backlog = backlog;
        throttledMillis = WrapperGauge.THROTTLED_MS.counter(context);
        loadedMillis = WrapperGauge.LOADED_MS.counter(context);
    }

    Signal sense(long millis) {
        long passed = throttle.count() - counted;
        counted += passed;
        rate = 1000.0 * passed / millis;
        Signal signal = sensor.read(backlog.getAsLong(), passed, millis / 1000.0);
        if (signal != Signal.CLEAR) {
            loadedMillis.addAndGet(millis);
        }
        return signal;
    }

    void obey(Signal signal, long millis) {
        if (throttle.step(signal, rate)) {
            throttledMillis.addAndGet(millis);
        }
    }

    void skipPeriod() {
        counted = throttle.count();
    }
}
