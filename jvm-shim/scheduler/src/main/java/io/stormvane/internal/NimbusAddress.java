package io.stormvane.internal;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Map;
import java.util.Optional;
import org.apache.storm.Config;
import org.slf4j.LoggerFactory;

/** Where this Nimbus serves Thrift, by the name that it gives to clients when it leads. */
final class NimbusAddress {
    static final NimbusAddress NONE = new NimbusAddress(0);

    private final int port;
    private volatile String host;

    private NimbusAddress(int port) {
        this.port = port;
    }

    /** Returns at once: the machine's name is looked up on another thread, because DNS may hang. */
    static NimbusAddress of(Map<String, Object> conf) {
        Object port = conf.get(Config.NIMBUS_THRIFT_PORT);
        if (!(port instanceof Number) || ((Number) port).intValue() <= 0) {
            return NONE;
        }
        NimbusAddress address = new NimbusAddress(((Number) port).intValue());
        Object named = conf.get(Config.STORM_LOCAL_HOSTNAME);
        if (named == null || named.toString().isBlank()) {
            Daemons.thread("stormvane-hostname", address::lookUpHost).start();
        } else {
            address.host = named.toString().strip();
        }
        return address;
    }

    private void lookUpHost() {
        try {
            host = InetAddress.getLocalHost().getCanonicalHostName();
        } catch (UnknownHostException e) {
            LoggerFactory.getLogger(NimbusAddress.class)
                .warn("Stormvane: cannot tell this machine's name, so topologies will not be scaled. Set storm.local.hostname", e);
        }
    }

    /** Null until it is known. */
    String host() {
        return host;
    }

    Optional<String> hostAndPort() {
        return Optional.ofNullable(host).map(name -> (name.contains(":") && !name.startsWith("[") ? "[" + name + "]" : name) + ":" + port);
    }
}
