package io.stormvane.internal.runtime;

import java.time.Duration;

/** A thread that takes one step after another. After a step that fails it waits, for twice as long each time. */
public abstract class LoopThread {
    private static final long FIRST_WAIT_MILLIS = 100;
    private static final long LONGEST_WAIT_MILLIS = 5000;

    private final Thread thread;
    private volatile boolean stopping;

    protected LoopThread(String name) {
        thread = new Thread(this::run, "stormvane-" + name);
        thread.setDaemon(true);
    }

    /** Must return now and then, also when there is nothing to do. */
    protected abstract void step() throws Exception;

    protected abstract void failed(Exception cause);

    /** Is the thread's last act. */
    protected abstract void finish() throws Exception;

    public final void start() {
        thread.start();
    }

    /** Waits for the thread's end only so long, as a supervisor soon kills a worker that is shutting down. */
    public final void stop(Duration timeout) {
        stopping = true;
        try {
            thread.join(timeout.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        long waitMillis = 0;
        for (boolean last = false; !last;) {
            try {
                for (long waited = 0; waited < waitMillis && !stopping; waited += FIRST_WAIT_MILLIS) {
                    Thread.sleep(FIRST_WAIT_MILLIS);
                }
                last = stopping;
                if (last) {
                    finish();
                } else {
                    step();
                }
                waitMillis = 0;
            } catch (Exception e) {
                waitMillis = Math.min(Math.max(2 * waitMillis, FIRST_WAIT_MILLIS), LONGEST_WAIT_MILLIS);
                failed(e);
            }
        }
    }
}
