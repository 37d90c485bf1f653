package io.stormvane.internal;

import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes threads that can neither keep Nimbus alive nor end it. */
final class Daemons {
    private static final Logger LOG = LoggerFactory.getLogger(Daemons.class);

    private Daemons() {
    }

    static Thread thread(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        // Nimbus's default handler exits the JVM.
        thread.setUncaughtExceptionHandler((failed, cause) -> LOG.error("Stormvane: thread {} failed", name, cause));
        return thread;
    }

    /** Runs its tasks one after another, on such a thread. */
    static ScheduledExecutorService executor(String name) {
        return Executors.newSingleThreadScheduledExecutor(body -> thread(name, body));
    }
}
