package io.stormvane.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one optimizer process running: through crashes, freezes, and replacement of its binary. */
final class ChildOptimizer implements OptimizerSource {
    private static final Logger LOG = LoggerFactory.getLogger(ChildOptimizer.class);

    private static final long POLL_MILLIS = 250;
    private static final long START_MILLIS = 10_000;
    /** Short enough that even an optimizer that keeps dying is back within five seconds. */
    private static final long LONGEST_PAUSE_MILLIS = 2000;
    /** One late round can be a busy machine. Two in a row are a sick process. */
    private static final int LATE_ROUNDS_TOLERATED = 1;
    private static final String REPLACED = "the optimizer's binary was replaced";

    private final ShimSettings settings;
    private final CountDownLatch closed = new CountDownLatch(1);
    private final AtomicInteger lateRounds = new AtomicInteger();
    /** Incomplete while a process starts, and failed while there is none. */
    private volatile CompletableFuture<Endpoint> endpoint = new CompletableFuture<>();

    private ChildOptimizer(ShimSettings settings) {
        this.settings = settings;
    }

    static ChildOptimizer start(ShimSettings settings) {
        ChildOptimizer child = new ChildOptimizer(settings);
        Daemons.thread("stormvane-supervisor", child::supervise).start();
        return child;
    }

    @Override
    public Endpoint endpoint(Deadline deadline) throws NoPlanException, InterruptedException {
        try {
            return endpoint.get(deadline.millisLeft(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw new NoPlanException(e.getCause().getMessage());
        } catch (TimeoutException e) {
            throw new NoPlanException("the optimizer is still starting");
        }
    }

    @Override
    public void onRound(boolean inTime) {
        lateRounds.updateAndGet(late -> inTime ? 0 : late + 1);
    }

    @Override
    public void close() {
        closed.countDown();
    }

    private void supervise() {
        long pauseMillis = 0;
        String lastEnd = null;
        try {
            while (!closed.await(pauseMillis, TimeUnit.MILLISECONDS)) {
                if (endpoint.isDone()) {
                    endpoint = new CompletableFuture<>();
                }
                Deadline steady = Deadline.in(START_MILLIS);
                String end = runOnce();
                if (closed.getCount() > 0 && (steady.passed() || !end.equals(lastEnd))) {
                    LOG.warn("Stormvane: {}; starting it again", end);
                }
                lastEnd = end;
                if (end.equals(REPLACED)) {
                    // An upgrade is no failure: a round waits for the successor, which starts at once.
                    pauseMillis = 0;
                    continue;
                }
                pauseMillis = steady.passed() ? 0 : Math.min(LONGEST_PAUSE_MILLIS, 2 * pauseMillis + 100);
                endpoint.completeExceptionally(new NoPlanException(end));
                endpoint = CompletableFuture.failedFuture(new NoPlanException(end));
            }
        } catch (InterruptedException e) {
            LOG.warn("Stormvane: the optimizer's supervisor was interrupted");
        }
    }

    /** Runs one process to its end, and says what ended it. */
    private String runOnce() throws InterruptedException {
        try {
            Path binary = settings.binary();
            String edition = edition(binary);
            lateRounds.set(0);
            ChildProcess process = ChildProcess.launch(binary, settings, endpoint);
            try {
                return watch(process, binary, edition);
            } finally {
                if (endpoint.isDone()) {
                    endpoint = new CompletableFuture<>();
                }
                process.end();
            }
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            return "the optimizer cannot be started: " + e.getMessage();
        }
    }

    private String watch(ChildProcess process, Path binary, String launched) throws InterruptedException {
        Deadline started = Deadline.in(START_MILLIS);
        String seen = launched;
        while (!process.exitsWithin(POLL_MILLIS)) {
            if (closed.getCount() == 0) {
                return "Nimbus is shutting down";
            }
            if (lateRounds.get() > LATE_ROUNDS_TOLERATED || !endpoint.isDone() && started.passed()) {
                return "the optimizer stopped answering";
            }
            // Seeing the same new edition twice avoids starting a file that is still being copied.
            String current = edition(binary);
            if (current != null && !current.equals(launched) && Objects.equals(current, seen)) {
                return REPLACED;
            }
            seen = current;
        }
        return "the optimizer exited with status " + process.exitStatus();
    }

    /** Differs whenever the file is replaced. Null while it is absent. */
    private static String edition(Path binary) {
        try {
            BasicFileAttributes file = Files.readAttributes(binary, BasicFileAttributes.class);
            return file.fileKey() + " " + file.size() + " " + file.lastModifiedTime();
        } catch (IOException e) {
            return null;
        }
    }
}
