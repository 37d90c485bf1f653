package io.stormvane.internal;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes settings as the bridge carries them: scalars as plain text, lists and maps as JSON. */
final class SettingText {
    private SettingText() {
    }

    /** The chosen keys that have a value. */
    static Map<String, String> select(Map<?, ?> conf, Predicate<String> chosen) {
        Map<String, String> selected = new TreeMap<>();
        // YAML allows keys that are not strings, whatever the map's declared type.
        conf.forEach((key, value) -> {
            if (value != null && key instanceof String && chosen.test((String) key)) {
                selected.put((String) key, value instanceof Map || value instanceof Collection ? json(value) : value.toString());
            }
        });
        return selected;
    }

    /** Reads a list, or text with commas, as its distinct names in order. */
    static List<String> names(Object value) {
        Stream<?> items = value instanceof Collection ? ((Collection<?>) value).stream() : Stream.ofNullable(value);
        return items.filter(Objects::nonNull).flatMap(item -> Stream.of(item.toString().split(",")))
            .map(String::strip).filter(name -> !name.isEmpty()).distinct().sorted().collect(Collectors.toList());
    }

    static String json(Object value) {
        if (value instanceof Map) {
            StringJoiner members = new StringJoiner(",", "{", "}");
            ((Map<?, ?>) value).forEach((key, member) -> members.add(quote(String.valueOf(key)) + ":" + json(member)));
            return members.toString();
        }
        if (value instanceof Collection) {
            StringJoiner items = new StringJoiner(",", "[", "]");
            ((Collection<?>) value).forEach(item -> items.add(json(item)));
            return items.toString();
        }
        return value == null || value instanceof Number || value instanceof Boolean ? String.valueOf(value) : quote(value.toString());
    }

    private static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            if (c < ' ' || c == '"' || c == '\\') {
                quoted.append(String.format("\\u%04x", (int) c));
            } else {
                quoted.append(c);
            }
        }
        return quoted.append('"').toString();
    }
}
