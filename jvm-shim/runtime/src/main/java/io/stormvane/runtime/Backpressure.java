package io.stormvane.runtime;

import io.stormvane.internal.runtime.Require;
import io.stormvane.internal.runtime.pressure.PacedBolt;
import io.stormvane.internal.runtime.pressure.PacedSpout;
import java.time.Duration;
import org.apache.storm.topology.BasicBoltExecutor;
import org.apache.storm.topology.IBasicBolt;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.topology.IRichSpout;

/**
 * Stepwise backpressure: a bolt in which tuples wait too long slows the components that feed it, and only those.
 * Wrap every component on the way from the spouts.
 */
public final class Backpressure {
    private Duration longestWait = Duration.ofMillis(100);

    /** Sets how long tuples may wait in a bolt's queue before that counts as full. It opens again at half of that. */
    public Backpressure longestWait(Duration wait) {
        longestWait = Require.positive("longestWait", wait);
        return this;
    }

    /** Returns a spout that can be slowed. */
    public IRichSpout spout(IRichSpout spout) {
        return new PacedSpout(spout);
    }

    /** Returns a bolt whose queue stays short. */
    public IRichBolt bolt(IRichBolt bolt) {
        return new PacedBolt(bolt, longestWait);
    }

    /** Returns a bolt whose queue stays short. */
    public IRichBolt bolt(IBasicBolt bolt) {
        return bolt(new BasicBoltExecutor(bolt));
    }
}
