package io.stormvane.internal.runtime;

import java.time.Duration;

/** Checks settings while the topology is being built, which is when their author can still see the error. */
public final class Require {
    private Require() {
    }

    public static int positive(String what, int value) {
        if (value < 1) {
            throw new IllegalArgumentException(what + " is " + value + ", and must be at least 1");
        }
        return value;
    }

    public static Duration positive(String what, Duration value) {
        if (value == null || value.compareTo(Duration.ofMillis(1)) < 0 || value.compareTo(Duration.ofDays(7)) > 0) {
            throw new IllegalArgumentException(what + " is " + value + ", and must be from a millisecond to a week");
        }
        return value;
    }

    public static String text(String what, String value) {
        if (value == null || value.isBlank()) {
            throw new IllegalArgumentException(what + " is empty");
        }
        return value;
    }

    public static String name(String value) {
        if (value == null || !value.matches("[A-Za-z0-9._-]{1,80}")) {
            throw new IllegalArgumentException("the name \"" + value + "\" must be 1 to 80 letters, digits, dots, dashes or underscores");
        }
        return value;
    }

    /** Joins a name and a component's id into what both Kafka and Memcached take. An id that had to be changed gets its hash. */
    public static String qualified(String name, String component) {
        String plain = component.replaceAll("[^A-Za-z0-9._-]", "-");
        plain = plain.substring(0, Math.min(80, plain.length()));
        return name + "." + plain + (plain.equals(component) ? "" : "-" + Integer.toHexString(component.hashCode()));
    }
}
