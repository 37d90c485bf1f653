package io.stormvane.internal.runtime;

import java.util.concurrent.TimeUnit;
import org.apache.storm.task.IErrorReporter;
import org.slf4j.LoggerFactory;

/** Puts a fault that may go on for long into the log and Storm's UI, but not each time. */
public final class ErrorReporter {
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final IErrorReporter reporter;
    private long quietUntil = System.nanoTime();

    public ErrorReporter(IErrorReporter reporter) {
        this.reporter = reporter;
    }

    public synchronized void report(String what, Throwable cause) {
        if (System.nanoTime() - quietUntil < 0) {
            return;
        }
        quietUntil = System.nanoTime() + QUIET_NANOS;
        LoggerFactory.getLogger(ErrorReporter.class).warn("Stormvane: {}", what, cause);
        try {
            reporter.reportError(new IllegalStateException("Stormvane: " + what + kindOf(cause)));
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(ErrorReporter.class).debug("Stormvane: Storm took no report of that", e);
        }
    }

    /** Everybody reads the UI, and others' messages may quote a tuple or a setting. */
    private static String kindOf(Throwable cause) {
        return cause == null ? "" : " (" + cause.getClass().getName() + "; the worker's log has more)";
    }
}
