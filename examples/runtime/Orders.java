package io.stormvane.examples;

import io.stormvane.runtime.Backpressure;
import io.stormvane.runtime.DelayedPersistence;
import io.stormvane.runtime.JdbcStore;
import io.stormvane.runtime.Replay;
import java.time.Duration;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.kafka.spout.KafkaSpout;
import org.apache.storm.kafka.spout.KafkaSpoutConfig;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.FailedException;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/**
 * Reads order numbers from Kafka, prices them, and stores the prices, with all three of the runtime's wrappers.
 * Its arguments are NAME BROKERS TOPIC JDBC-URL [MEMCACHED]. The statement is H2's, for a table
 * {@code prices (id BIGINT PRIMARY KEY, cents BIGINT)}.
 */
public final class Orders {
    private Orders() {
    }

    public static void main(String[] args) throws Exception {
        Config conf = new Config();
        conf.setNumWorkers(2);
        StormSubmitter.submitTopology(args[0], conf, build(args[0], args[1], args[2], args[3], args.length > 4 ? args[4] : ""));
    }

    /** A topology that replaces this one gives the same name, and goes on with its input, its replays and its queues. */
    public static StormTopology build(String name, String brokers, String topic, String jdbcUrl, String memcached) {
        Backpressure backpressure = new Backpressure();
        Replay replay = new Replay(brokers, name).attempts(6).backOff(Duration.ofMillis(500), Duration.ofSeconds(4));
        DelayedPersistence persistence = new DelayedPersistence(new JdbcStore(jdbcUrl, "MERGE INTO prices KEY (id) VALUES (?, ?)"))
            .flushAt(200, Duration.ofMillis(100)).capacity(1000);
        if (!memcached.isEmpty()) {
            persistence.memcached(memcached, name);
        }
        KafkaSpout<String, String> orders = new KafkaSpout<>(KafkaSpoutConfig.builder(brokers, topic).setProp("group.id", name)
            .setOffsetCommitPeriodMs(2000).setRecordTranslator(record -> new Values(record.value()), new Fields("text")).build());

        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("orders", backpressure.spout(replay.spout(orders)));
        builder.setBolt("parse", backpressure.bolt(new Parse())).shuffleGrouping("orders");
        builder.setBolt("price", backpressure.bolt(persistence.bolt(new Price())), 2).fieldsGrouping("parse", new Fields("id"));
        return builder.createTopology();
    }

    /** A record that is no number fails each time, and ends in the dead-letter topic. */
    private static final class Parse extends BaseBasicBolt {
        private static final long serialVersionUID = 1L;

        @Override
        public void execute(Tuple order, BasicOutputCollector collector) {
            try {
                collector.emit(new Values(Long.valueOf(order.getString(0))));
            } catch (NumberFormatException e) {
                throw new FailedException(e);
            }
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("id"));
        }
    }

    /** It knows nothing of the store: what it emits is the row. */
    private static final class Price extends BaseBasicBolt {
        private static final long serialVersionUID = 1L;

        @Override
        public void execute(Tuple order, BasicOutputCollector collector) {
            collector.emit(new Values(order.getLong(0), 100 * (order.getLong(0) % 100)));
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("id", "cents"));
        }
    }
}
