package io.stormvane.internal.runtime.persist;

import io.stormvane.internal.runtime.ErrorReporter;
import io.stormvane.internal.runtime.WrapperGauge;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.storm.task.IErrorReporter;
import org.apache.storm.task.TopologyContext;
import org.slf4j.LoggerFactory;

/** Makes known the results that will not reach the store, though no tuple is left to fail for them. */
final class Losses {
    private final AtomicLong lost;
    private final AtomicLong alarms;
    private final ErrorReporter errors;

    Losses(TopologyContext context, IErrorReporter reporter) {
        lost = WrapperGauge.LOST.counter(context);
        alarms = WrapperGauge.LOSS_ALARMS.counter(context);
        errors = new ErrorReporter(reporter);
    }

    void count(long results, String why) {
        lost.addAndGet(results);
        say(results + " results are lost, because " + why);
    }

    /** The log is all that is left of the result. Its values stay out of the UI. */
    void rejected(Result result, Exception rejection) {
        LoggerFactory.getLogger(Losses.class).error("Stormvane: the store rejects {}: {}", result.values, rejection.getMessage());
        count(1, "the store rejects one for which no tuple waits. The worker's log has its values");
    }

    void suspect(String why) {
        alarms.incrementAndGet();
        say("results may be lost, because " + why);
    }

    private void say(String text) {
        LoggerFactory.getLogger(Losses.class).error("Stormvane: {}", text);
        errors.report(text, null);
    }
}
