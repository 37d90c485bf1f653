package io.stormvane.internal.metrics;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.channels.Selector;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class HelperTest {
    private Thread thread;

    private Helper doing(Callable<?> work) {
        end();
        thread = new Thread(new FutureTask<>(work));
        thread.start();
        return new Helper(thread);
    }

    private Helper parkedIn(Callable<?> work) {
        Helper helper = doing(work);
        while (LockSupport.getBlocker(thread) == null || thread.getState() != Thread.State.WAITING) {
            Thread.yield();
        }
        return helper;
    }

    @AfterEach
    void end() {
        if (thread != null) {
            thread.interrupt();
        }
    }

    @Test
    void waitingForAnAnswerIsWorkAndWaitingForATupleIsNot() {
        assertTrue(parkedIn(new CompletableFuture<>()::get).atWork());
        assertFalse(parkedIn(new LinkedBlockingQueue<>()::take).atWork());
        assertFalse(parkedIn(new SynchronousQueue<>()::take).atWork());
    }

    @Test
    void sleepIsWorkOnlyIfEachEndsOneTuple() {
        Helper helper = doing(() -> {
            Thread.sleep(Long.MAX_VALUE);
            return null;
        });
        while (thread.getState() != Thread.State.TIMED_WAITING) {
            Thread.yield();
        }
        assertFalse(helper.atWork(), "it has only emitted");
        for (long millis = 0; millis < 100; millis++) {
            helper.acked(millis * 1_000_000);
        }
        assertTrue(helper.atWork());
        for (long micros = 0; micros < 100; micros++) {
            helper.acked(1_000_000_000 + micros * 1_000);
        }
        assertFalse(helper.atWork(), "it acks in batches");
    }

    @Test
    void anEventLoopIsNotAtWorkWhileItWaits() {
        Helper helper = doing(() -> {
            try (Selector selector = Selector.open()) {
                return selector.select();
            }
        });
        while (thread.getState() != Thread.State.RUNNABLE || thread.getStackTrace().length == 0
            || !thread.getStackTrace()[0].getMethodName().matches("wait|poll")) {
            Thread.yield();
        }
        assertTrue(helper.atWork());
        assertTrue(helper.look());
        assertFalse(helper.atWork());
        assertFalse(helper.look(), "its stack is not read again");
    }
}
