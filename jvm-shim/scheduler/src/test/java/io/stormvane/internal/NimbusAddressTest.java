package io.stormvane.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class NimbusAddressTest {
    private static Optional<String> address(String host, Object port) {
        return NimbusAddress.of(Map.of("storm.local.hostname", host, "nimbus.thrift.port", port)).hostAndPort();
    }

    @Test
    void addressIsTheOneThatNimbusAdvertises() {
        assertEquals(Optional.of("master:6627"), address("master", 6627));
        assertEquals(Optional.of("[::1]:7000"), address("::1", 7000L));
    }

    @Test
    void nimbusWithoutAPlainPortHasNone() {
        assertEquals(Optional.empty(), address("master", 0));
        assertEquals(Optional.empty(), address("master", "soon"));
    }
}
