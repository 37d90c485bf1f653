package io.stormvane.internal.lab;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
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

    List<String> texts(String name) {
        List<String> texts = new ArrayList<>();
        ((List<?>) fields.getOrDefault(name, List.of())).forEach(item -> texts.add((String) item));
        return texts;
    }

    int number(String name) {
        return ((Number) fields.getOrDefault(name, 0)).intValue();
    }

    double amount(String name) {
        return ((Number) fields.getOrDefault(name, 0)).doubleValue();
    }

    Map<String, Object> map(String name) {
        return byName((Map<?, ?>) fields.getOrDefault(name, Map.of()));
    }

    List<Request> list(String name) {
        List<Request> items = new ArrayList<>();
        ((List<?>) fields.getOrDefault(name, List.of())).forEach(item -> items.add(new Request(byName((Map<?, ?>) item))));
        return items;
    }

    private static Map<String, Object> byName(Map<?, ?> object) {
        Map<String, Object> map = new HashMap<>();
        object.forEach((key, value) -> map.put((String) key, value));
        return map;
    }

    Map<String, Integer> counts(String name) {
        Map<String, Integer> counts = new HashMap<>();
        map(name).forEach((key, value) -> counts.put(key, ((Number) value).intValue()));
        return counts;
    }
}
