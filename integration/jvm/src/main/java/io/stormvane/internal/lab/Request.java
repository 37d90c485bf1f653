package io.stormvane.internal.lab;

import java.util.HashMap;
import java.util.Map;

/** Typed access to one JSON request. An absent field is empty or zero. */
final class Request {
    private final Map<String, Object> fields;

    Request(Map<String, Object> fields) {
        this.fields = fields;
    }

    String text(String name) {
        return (String) fields.getOrDefault(name, "");
    }

    int number(String name) {
        return ((Number) fields.getOrDefault(name, 0)).intValue();
    }

    Map<String, Object> map(String name) {
        Map<String, Object> map = new HashMap<>();
        ((Map<?, ?>) fields.getOrDefault(name, Map.of())).forEach((key, value) -> map.put((String) key, value));
        return map;
    }

    Map<String, Integer> counts(String name) {
        Map<String, Integer> counts = new HashMap<>();
        map(name).forEach((key, value) -> counts.put(key, ((Number) value).intValue()));
        return counts;
    }
}
