package io.stormvane.internal.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.storm.Config;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;

/**
 * Emits numbers at a rate that can change. If lab.rate.file is set, that file holds the tuples a second of all tasks together,
 * and 0 there stops them. What the spout could not emit while it was held back is not made up.
 */
final class AdjustableSpout extends NumberSpout {
    private static final long serialVersionUID = 1L;
    private static final long READ_PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    /** It covers the sleep of an idle executor, which would otherwise limit the rate. */
    private static final double MOST_CREDIT_SECS = 0.05;

    private final boolean failsAsCopy;
    private double perSecond;
    private transient Path rateFile;
    private transient int tasks;
    private transient double credit;
    private transient long creditedNanos;
    private transient long nextReadNanos;

    /** The rate is each task's until the file gives one, and 0 is unlimited. */
    AdjustableSpout(int perSecond, boolean failsAsCopy) {
        super(0);
        this.perSecond = perSecond > 0 ? perSecond : Double.POSITIVE_INFINITY;
        this.failsAsCopy = failsAsCopy;
    }

    @Override
    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector output) {
        if (failsAsCopy && conf.get(Config.TOPOLOGY_NAME).toString().contains("-sv")) {
            throw new IllegalStateException("this spout does not open in a copy");
        }
        super.open(conf, context, output);
        Object file = conf.get("lab.rate.file");
        rateFile = file == null ? null : Path.of(file.toString());
        tasks = context.getComponentTasks(context.getThisComponentId()).size();
        creditedNanos = System.nanoTime();
        nextReadNanos = creditedNanos;
    }

    @Override
    boolean takeTurn() {
        long now = System.nanoTime();
        if (rateFile != null && now - nextReadNanos >= 0) {
            nextReadNanos = now + READ_PERIOD_NANOS;
            perSecond = readRate();
        }
        if (Double.isInfinite(perSecond)) {
            return true;
        }
        credit = Math.min(1 + perSecond * MOST_CREDIT_SECS, credit + perSecond * (now - creditedNanos) / 1e9);
        creditedNanos = now;
        if (credit < 1) {
            return false;
        }
        credit--;
        return true;
    }

    private double readRate() {
        try {
            return Math.max(0, Double.parseDouble(Files.readString(rateFile).strip())) / tasks;
        } catch (IOException | NumberFormatException e) {
            // The file is empty for a moment whenever it is written.
            return perSecond;
        }
    }
}
