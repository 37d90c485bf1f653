package io.stormvane.internal.pressure;

import com.codahale.metrics.Gauge;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import org.apache.storm.metrics2.StormMetricRegistry;
import org.apache.storm.task.TopologyContext;

/** Reaches the parts of a worker to which Storm has no public way. Whoever calls it must do without them if it throws. */
public final class Internals {
    private Internals() {
    }

    /** Storm hands its registry only to reporters. Naming one would be a second setting, which hides the admin's own. */
    public static StormMetricRegistry registry(TopologyContext context) throws ReflectiveOperationException {
        return read(context, TopologyContext.class, "metricRegistry", StormMetricRegistry.class);
    }

    /** Those of a task, by name. */
    public static Map<String, Gauge<?>> gauges(StormMetricRegistry registry, int task) {
        Map<String, Gauge<?>> gauges = new HashMap<>();
        registry.getTaskGauges(task).forEach(gauges::put);
        return gauges;
    }

    /** Reads a field that the holder's own class declares. */
    public static <T> T read(Object holder, String name, Class<T> type) throws ReflectiveOperationException {
        return read(holder, holder.getClass(), name, type);
    }

    /** Reads a field that the holder may have inherited. */
    public static <T> T read(Object holder, Class<?> declarer, String name, Class<T> type) throws ReflectiveOperationException {
        return type.cast(open(declarer.getDeclaredField(name)).get(holder));
    }

    /** Points each field of the holder that has the one value at the other. */
    static void replace(Object holder, Object old, Object replacement) throws ReflectiveOperationException {
        for (Field field : holder.getClass().getDeclaredFields()) {
            if (field.getType() == old.getClass() && open(field).get(holder) == old) {
                field.set(holder, replacement);
            }
        }
    }

    private static Field open(Field field) {
        field.setAccessible(true);
        return field;
    }
}
