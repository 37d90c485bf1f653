package io.stormvane.internal.metrics;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/** A thread that acks or emits, and is not an executor's. It tells work from waiting for work. */
final class Helper {
    /** Acks that follow each other so closely are of one batch. */
    private static final long BATCH_GAP_NANOS = 100_000;
    private static final int ACKS_REMEMBERED = 32;
    /** A thread that waits on many sockets is nearly always found at that. */
    private static final int LOOKS = 3;
    private static final Pattern WAITS_ON_MANY = Pattern.compile("(?i)epoll|kqueue|uring|selector");

    private final Thread thread;
    /** Tasks may share a pool. */
    private final Set<HelperSet> users = ConcurrentHashMap.newKeySet();
    private long lastAckNanos;
    private volatile boolean acks;
    /** The share of its latest acks that came in a batch. */
    private volatile float batched;
    private boolean readsSubprocess;
    private boolean eventLoop;
    private int looks;
    private long cpuNanos;

    Helper(Thread thread) {
        this.thread = thread;
    }

    void serve(HelperSet user) {
        users.add(user);
    }

    /** Only the thread itself calls it. The watch's thread calls all that follows. */
    void acked(long nanos) {
        batched += ((acks && nanos - lastAckNanos < BATCH_GAP_NANOS ? 1 : 0) - batched) / ACKS_REMEMBERED;
        lastAckNanos = nanos;
        acks = true;
    }

    /** A sleep, or a wait for a subprocess, is work only if each brings a tuple to its end. Otherwise it is a timer's. */
    boolean atWork() {
        boolean oneByOne = acks && batched < 0.5;
        Thread.State state = thread.getState();
        if (state == Thread.State.RUNNABLE) {
            return !eventLoop && (oneByOne || !readsSubprocess);
        }
        Object blocker = LockSupport.getBlocker(thread);
        if (blocker != null) {
            return !(blocker instanceof Condition || blocker instanceof Executor || blocker.getClass().getName().contains("Queue"));
        }
        return state == Thread.State.BLOCKED || state == Thread.State.TIMED_WAITING && oneByOne;
    }

    boolean readsSubprocess() {
        return readsSubprocess;
    }

    /**
     * A thread that waits in the kernel counts as running, so only its stack tells what it waits for.
     * Reading that pauses the JVM for a moment, and is done a few times at most. Returns whether it was.
     */
    boolean look() {
        if (looks >= LOOKS || thread.getState() != Thread.State.RUNNABLE) {
            return false;
        }
        ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(ThreadClock.idOf(thread));
        if (info == null || !info.isInNative()) {
            return false;
        }
        StackTraceElement[] stack = thread.getStackTrace();
        readsSubprocess = Arrays.stream(stack).anyMatch(frame -> frame.getClassName().startsWith("org.apache.storm.task.ShellBolt$"));
        eventLoop = stack.length > 0 && WAITS_ON_MANY.matcher(stack[0].getClassName() + stack[0].getMethodName()).find();
        looks = readsSubprocess || eventLoop ? LOOKS : looks + 1;
        return true;
    }

    /** Shares out the CPU time since the last call. */
    void charge() {
        long used = ManagementFactory.getThreadMXBean().getThreadCpuTime(ThreadClock.idOf(thread)) - cpuNanos;
        if (used > 0) {
            cpuNanos += used;
            users.forEach(user -> user.charge(used / users.size()));
        }
    }
}
