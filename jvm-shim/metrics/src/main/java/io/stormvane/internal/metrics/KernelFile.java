package io.stormvane.internal.metrics;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringTokenizer;

/** A file of /proc or /sys, as lines of words. One that cannot be read is empty. */
final class KernelFile {
    private final List<List<String>> lines = new ArrayList<>();

    private KernelFile() {
    }

    /** Colons separate words too. */
    static KernelFile read(Path path) {
        KernelFile file = new KernelFile();
        for (String line : rawLines(path)) {
            List<String> words = new ArrayList<>();
            for (StringTokenizer tokens = new StringTokenizer(line, " \t:"); tokens.hasMoreTokens();) {
                words.add(tokens.nextToken());
            }
            if (!words.isEmpty()) {
                file.lines.add(words);
            }
        }
        return file;
    }

    static List<String> rawLines(Path path) {
        try {
            return Files.readAllLines(path, ISO_8859_1);
        } catch (IOException e) {
            return List.of();
        }
    }

    List<List<String>> lines() {
        return lines;
    }

    Optional<Long> number(int line, int word) {
        return line < lines.size() ? number(lines.get(line), word) : Optional.empty();
    }

    /** Is empty for anything but a count, such as the "max" and "-1" that stand for no limit. */
    static Optional<Long> number(List<String> words, int word) {
        try {
            return word < words.size() ? Optional.of(Long.parseLong(words.get(word))).filter(n -> n >= 0) : Optional.empty();
        } catch (NumberFormatException e) {
            return Optional.empty();
        }
    }

    Optional<List<String>> line(String firstWord) {
        return lines.stream().filter(words -> words.get(0).equals(firstWord)).findFirst();
    }

    /** The number that follows the name. */
    Optional<Long> value(String name) {
        return line(name).flatMap(words -> number(words, 1));
    }
}
