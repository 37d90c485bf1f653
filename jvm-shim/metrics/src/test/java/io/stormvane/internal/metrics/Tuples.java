package io.stormvane.internal.metrics;

import java.lang.reflect.Proxy;
import org.apache.storm.tuple.Tuple;

/** Tuples that know only where they come from. */
final class Tuples {
    static final Tuple USERS = of(3, "default");

    private Tuples() {
    }

    static Tuple of(int task, String stream) {
        return (Tuple) Proxy.newProxyInstance(Tuple.class.getClassLoader(), new Class<?>[] {Tuple.class},
            (tuple, method, arguments) -> method.getName().equals("getSourceTask") ? task : stream);
    }
}
