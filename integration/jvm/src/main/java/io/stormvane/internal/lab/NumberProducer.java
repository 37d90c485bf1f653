package io.stormvane.internal.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Makes a topic, and writes 0, 1, 2, … to it, each as its own key. A line of input is a new rate a second,
 * or "count", which is answered with how many records the broker has. A record that cannot be written ends the process.
 */
public final class NumberProducer {
    private static final int TICK_MILLIS = 5;

    private final Producer<String, String> producer;
    private final String topic;
    private int perSecond;
    private double owed;
    private long owedAtNanos = System.nanoTime();
    private long next;

    private NumberProducer(Producer<String, String> producer, String topic) {
        this.producer = producer;
        this.topic = topic;
    }

    /** Takes the broker, the topic and its number of partitions, and runs until standard input ends. */
    public static void main(String[] args) throws IOException, InterruptedException, ExecutionException {
        Map<String, Object> conf = Map.of("bootstrap.servers", args[0]);
        int partitions = Integer.parseInt(args[2]);
        try (Admin admin = Admin.create(conf)) {
            admin.createTopics(List.of(new NewTopic(args[1], partitions, (short) 1))).all().get();
        }
        NumberProducer numbers =
            new NumberProducer(new KafkaProducer<>(conf, new StringSerializer(), new StringSerializer()), args[1]);
        Executors.newSingleThreadScheduledExecutor().scheduleWithFixedDelay(numbers::catchUp, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            if (line.equals("count")) {
                System.out.println(numbers.count());
            } else {
                numbers.setRate(Integer.parseInt(line));
            }
        }
        System.exit(0);
    }

    private synchronized void setRate(int rate) {
        catchUp();
        perSecond = rate;
    }

    private synchronized void catchUp() {
        long now = System.nanoTime();
        owed += perSecond * ((now - owedAtNanos) / 1e9);
        owedAtNanos = now;
        for (; owed >= 1; owed--, next++) {
            producer.send(new ProducerRecord<>(topic, Long.toString(next), Long.toString(next)), (written, failure) -> {
                if (failure != null) {
                    failure.printStackTrace();
                    Runtime.getRuntime().halt(1);
                }
            });
        }
    }

    private synchronized long count() {
        producer.flush();
        return next;
    }
}
