package io.stormvane.internal.runtime;

import java.util.concurrent.TimeUnit;
import org.apache.storm.task.IErrorReporter;
import org.slf4j.LoggerFactory;

/** Puts a fault that may go on for long into the log and Storm's UI, but not each time. */
public final class Trouble {
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final IErrorReporter reporter;
    private long quietUntil = System.nanoTime();

    public Trouble(IErrorReporter reporter) {
        this.reporter = reporter;
    }

    public synchronized void report(String what, Throwable cause) {
        if (System.nanoTime() - quietUntil < 0) {
            return;
        }
        quietUntil = System.nanoTime() + QUIET_NANOS;
        try {
            reporter.reportError(new IllegalStateException("Stormvane: " + what, cause));
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(Trouble.class).warn("Stormvane: {}", what, cause);
        }
    }
}
