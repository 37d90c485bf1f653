package io.stormvane.internal.metrics;

import com.esotericsoftware.kryo.io.Output;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.storm.serialization.KryoValuesSerializer;

/**
 * Finds a tuple's size as Storm would send it. That happens on the emitting thread, because the values may change
 * once they are passed on. The worker's threads share one serializer, and one that finds it in use goes without.
 */
final class Sizer {
    private static final int MOST_BYTES = 4 << 20;

    private final AtomicReference<KryoValuesSerializer> idle = new AtomicReference<>();

    /** Takes long, so it is not for an executor's thread. */
    void prepare(Map<String, Object> topologyConf) {
        idle.set(new KryoValuesSerializer(topologyConf));
    }

    /** Is negative if the size cannot be had. */
    int size(List<Object> values) {
        KryoValuesSerializer serializer = idle.getAndSet(null);
        if (serializer == null) {
            return -1;
        }
        try {
            Output output = new Output(256, MOST_BYTES);
            serializer.serializeInto(values, output);
            return output.position();
        } catch (Throwable e) {
            // Tuples that never leave their worker need not be serializable.
            return -1;
        } finally {
            idle.set(serializer);
        }
    }
}
