package io.stormvane.internal.engines;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import java.util.TreeMap;

/**
 * Every engine's sink. It keeps a file with a line for each window: its end, its keys, its records, the sum of the records' keys,
 * and when its last count came. Times are in milliseconds. An engine must run in one JVM.
 */
final class Tally {
    private static final String FILE_PROPERTY = "engines.tally";
    private static final long SAVE_MILLIS = 200;
    private static final Map<Long, Tally> BY_END = new TreeMap<>();

    private long keys;
    private long records;
    private long checksum;
    private long finished;

    static {
        new Timer("tally", true).schedule(new TimerTask() {
            @Override
            public void run() {
                save(Path.of(System.getProperty(FILE_PROPERTY)));
            }
        }, SAVE_MILLIS, SAVE_MILLIS);
    }

    private Tally() { }

    static synchronized void add(long windowEnd, String key, long count) {
        Tally window = BY_END.computeIfAbsent(windowEnd, end -> new Tally());
        window.keys++;
        window.records += count;
        window.checksum += count * Long.parseLong(key);
        window.finished = System.currentTimeMillis();
    }

    private static synchronized String lines() {
        StringBuilder text = new StringBuilder();
        BY_END.forEach((end, w) -> text.append(end + " " + w.keys + " " + w.records + " " + w.checksum + " " + w.finished + "\n"));
        return text.toString();
    }

    private static void save(Path file) {
        try {
            Files.move(Files.writeString(Path.of(file + ".new"), lines()), file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
