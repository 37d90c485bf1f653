package io.stormvane.runtime;

import io.stormvane.internal.runtime.Require;
import io.stormvane.internal.runtime.replay.ReplaySettings;
import io.stormvane.internal.runtime.replay.ReplayingSpout;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.serialization.KryoValuesDeserializer;
import org.apache.storm.topology.IRichSpout;

/**
 * Stateless replay: a tuple that fails or times out goes to the Kafka topic NAME.SPOUT.replay, and is emitted again from there.
 * After its last attempt it goes to NAME.SPOUT.dead. The wrapped spout is told of an ack as soon as Kafka has the tuple.
 */
public final class Replay {
    private final String name;
    private final Map<String, String> kafka = new HashMap<>();
    private int attempts = 5;
    private Duration firstDelay = Duration.ofSeconds(1);
    private Duration longestDelay = Duration.ofMinutes(1);

    /** Takes Kafka's bootstrap servers, and a name. A later topology with the same name and spout id goes on where this one stopped. */
    public Replay(String brokers, String name) {
        Require.text("brokers", brokers);
        this.name = Require.name(name);
        kafka.put("bootstrap.servers", brokers);
    }

    /** Sets how often a tuple may fail while others succeed, the first time included. */
    public Replay attempts(int most) {
        attempts = Require.positive("attempts", most);
        return this;
    }

    /** Sets the delay before the second attempt, which doubles for each further one up to the longest. */
    public Replay backOff(Duration first, Duration longest) {
        if (Require.positive("the first delay", first).compareTo(Require.positive("the longest delay", longest)) > 0) {
            throw new IllegalArgumentException("the first delay, " + first + ", is above the longest, " + longest);
        }
        firstDelay = first;
        longestDelay = longest;
        return this;
    }

    /** Passes a setting to Kafka's clients. It is stored with the topology, so give a password through a config provider. */
    public Replay kafka(String key, String value) {
        kafka.put(Require.text("the key", key), Require.text(key, value));
        return this;
    }

    /** Returns a spout that also emits the replayed tuples, on the streams that they had. */
    public IRichSpout spout(IRichSpout spout) {
        return new ReplayingSpout(spout, new ReplaySettings(name, kafka, attempts, firstDelay, longestDelay));
    }

    /** Reads the value of a record in either topic. The conf is the topology's, with Storm's defaults. */
    public static List<Object> valuesOf(byte[] record, Map<String, Object> conf) {
        return new KryoValuesDeserializer(conf).deserialize(record);
    }
}
