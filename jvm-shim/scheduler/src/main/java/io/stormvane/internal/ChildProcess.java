package io.stormvane.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of {@code stormvane serve --supervised}. It reads its settings as a line of JSON, answers
 * with the line "stormvane-bridge ADDRESS TOKEN", and exits when its standard input closes.
 */
final class ChildProcess {
    private static final Logger LOG = LoggerFactory.getLogger(ChildProcess.class);

    private static final String HANDSHAKE = "stormvane-bridge ";
    private static final long GRACE_MILLIS = 1000;

    private final Process process;

    private ChildProcess(Process process) {
        this.process = process;
    }

    /** The calling thread must outlive the process: on Linux, that thread's end kills it. */
    static ChildProcess launch(Path binary, ShimSettings settings, CompletableFuture<Endpoint> ready) throws IOException {
        String startup = SettingText.json(Map.of("storm_home", settings.stormHome().toString(), "settings", settings.values()));
        ChildProcess child = new ChildProcess(
            new ProcessBuilder(binary.toString(), "serve", "--supervised").redirectErrorStream(true).start());
        Daemons.thread("stormvane-output", () -> child.converse(startup, ready)).start();
        return child;
    }

    private void converse(String startup, CompletableFuture<Endpoint> ready) {
        try {
            process.getOutputStream().write((startup + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            LOG.debug("Stormvane: the optimizer ended before it read its settings", e);
        }
        try (BufferedReader output = new BufferedReader(new InputStreamReader(process.getInputStream(), UTF_8))) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                String[] words = line.split(" ");
                if (line.startsWith(HANDSHAKE) && words.length >= 3) {
                    ready.complete(new Endpoint(words[1], words[2], null));
                } else if (line.startsWith("level=INFO")) {
                    LOG.info("Stormvane optimizer: {}", line);
                } else {
                    LOG.warn("Stormvane optimizer: {}", line);
                }
            }
        } catch (IOException | NoPlanException e) {
            LOG.debug("Stormvane: the optimizer's output ended", e);
        }
    }

    boolean exitsWithin(long millis) throws InterruptedException {
        return process.waitFor(millis, TimeUnit.MILLISECONDS);
    }

    int exitStatus() {
        return process.exitValue();
    }

    /** Asks the process to exit, and kills it if it does not. */
    void end() throws InterruptedException {
        try {
            process.destroy();
            exitsWithin(GRACE_MILLIS);
        } finally {
            process.destroyForcibly();
        }
        // Its successor wants its HTTP port.
        exitsWithin(GRACE_MILLIS);
    }
}
