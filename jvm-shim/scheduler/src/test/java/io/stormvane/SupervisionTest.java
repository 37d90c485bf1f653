package io.stormvane;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class SupervisionTest {
    @TempDir
    private Path dir;
    private Rig rig;

    @BeforeEach
    void start() {
        rig = new Rig(dir, 1, 2);
        rig.submit("t", 1, 2);
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    private static ProcessHandle child() {
        return ProcessHandle.current().children().findFirst().orElseThrow();
    }

    private void awaitAPlan() throws InterruptedException {
        Rig.await(() -> {
            long before = rig.fallbacks();
            rig.round();
            return rig.fallbacks() == before;
        });
    }

    private void useScript(String body) throws IOException {
        Path script = Files.writeString(dir.resolve("optimizer"), "#!/bin/sh\n" + body + "\n");
        Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
        rig.conf.put("stormvane.optimizer.binary", script.toString());
    }

    @Test
    void killedOptimizerIsStartedAgain() throws InterruptedException {
        rig.prepare().round();
        ProcessHandle first = child();
        first.destroyForcibly();
        first.onExit().join();
        awaitAPlan();
        assertNotEquals(first, child());
    }

    @Test
    void frozenOptimizerIsReplaced() throws IOException, InterruptedException {
        rig.conf.put("stormvane.timeout.ms", 1000);
        rig.prepare();
        awaitAPlan();
        ProcessHandle frozen = child();
        assertEquals(0, new ProcessBuilder("sh", "-c", "kill -STOP " + frozen.pid()).start().waitFor());
        rig.round();
        rig.assertStatus("t", "did not answer");
        awaitAPlan();
        assertNotEquals(frozen, child());
    }

    @Test
    void optimizerThatNeverComesUpHoldsNeitherPrepareNorCleanup() throws IOException {
        useScript("trap '' TERM; exec sleep 600");
        rig.conf.put("stormvane.timeout.ms", 200);
        rig.prepare().round();
        rig.assertStatus("t", "Placed by the fallback");
    }

    @Test
    void exitStatusOfABrokenOptimizerIsNamed() throws IOException {
        useScript("exit 3");
        rig.prepare().round();
        rig.assertStatus("t", "the optimizer exited with status 3");
    }

    @Test
    void badSettingsAndAnUnusableDataFolderDoNotStopTheOptimizer() throws IOException {
        rig.conf.put("stormvane.data.dir", Files.writeString(dir.resolve("file"), "").resolve("below").toString());
        rig.conf.put("stormvane.strategy", "best");
        rig.conf.put("stormvane.http.address", "nonsense");
        rig.prepare().round();
        assertEquals(0, rig.unplaced("t"));
        assertEquals(0, rig.fallbacks());
    }
}
