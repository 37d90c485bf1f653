package io.stormvane.internal.lab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.storm.task.TopologyContext;

/** Files in which tasks keep counts that a benchmark reads while they run. */
final class TaskFiles {
    /** Names the folder for the counts of acks: eight bytes for each task of a spout. */
    static final String COUNTERS = "lab.counters";

    private TaskFiles() {
    }

    static ByteBuffer map(Object folder, TopologyContext context, int bytes) {
        return map(folder + "/task-" + context.getThisTaskId(), bytes);
    }

    static ByteBuffer map(String file, int bytes) {
        try (FileChannel channel = FileChannel.open(Path.of(file),
            StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            return channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
