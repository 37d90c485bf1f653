package io.stormvane.internal.engines;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.unix_millis;
import static org.apache.spark.sql.functions.window;

import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.ForeachWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQueryException;

/** The query in Spark's Structured Streaming, at least once. Each batch begins as the last ends, and saves its state. */
public final class SparkCount {
    private SparkCount() { }

    /** Takes a {@link Query}. */
    public static void main(String[] args) throws TimeoutException, StreamingQueryException {
        Query query = new Query(args);
        // The default of 200 partitions would have each batch write 200 files of state.
        SparkSession spark = SparkSession.builder().appName("count").master("local[" + query.parallelism + "]")
            .config("spark.sql.shuffle.partitions", query.parallelism).getOrCreate();
        spark.readStream().format("kafka").option("kafka.bootstrap.servers", query.broker).option("subscribe", query.topic).load()
            .select(col("value").cast("string").as("key"), col("timestamp"))
            .withWatermark("timestamp", "0 seconds")
            .groupBy(window(col("timestamp"), query.windowMillis + " milliseconds"), col("key")).count()
            .select(unix_millis(col("window.end")), col("key"), col("count"))
            .writeStream().outputMode("append").option("checkpointLocation", query.checkpointFolder).foreach(new Sink())
            .start().awaitTermination();
    }

    private static final class Sink extends ForeachWriter<Row> {
        private static final long serialVersionUID = 1;

        @Override
        public boolean open(long partition, long batch) {
            return true;
        }

        @Override
        public void process(Row count) {
            Tally.add(count.getLong(0), count.getString(1), count.getLong(2));
        }

        @Override
        public void close(Throwable failure) {
            // The tally has each count as it comes.
        }
    }
}
