package io.stormvane.internal.runtime.persist;

import java.io.Serializable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where in Memcached a queue's copy is. */
public final class JournalSettings implements Serializable {
    private static final long serialVersionUID = 1L;

    final String host;
    final int port;
    final String name;

    public JournalSettings(String address, String name) {
        Matcher parts = Pattern.compile("([^\\s,]+):(\\d{1,5})").matcher(address);
        port = parts.matches() ? Integer.parseInt(parts.group(2)) : 0;
        if (port < 1 || port > 65_535) {
            throw new IllegalArgumentException("Memcached's address is \"" + address + "\", and must be one HOST:PORT");
        }
        host = parts.group(1);
        this.name = name;
    }
}
