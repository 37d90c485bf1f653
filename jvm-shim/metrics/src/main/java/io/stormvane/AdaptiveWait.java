package io.stormvane;

import io.stormvane.internal.metrics.Dials;
import io.stormvane.internal.metrics.Pace;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.storm.policy.IWaitStrategy;
import org.apache.storm.policy.WaitStrategyProgressive;

/**
 * Waits for tuples, or for room, and spins only while most waits end within the spin. It takes its values from
 * {@code topology.stormvane.wait.spin.micros} and {@code topology.stormvane.wait.sleep.micros}, and then from the optimizer.
 * Until it has any, it waits as Storm's progressive strategy does.
 */
public class AdaptiveWait implements IWaitStrategy {
    /** A spin that has stopped paying is tried again once in so many waits. */
    private static final int WAITS_PER_RETRY = 64;
    private static final float MEMORY = 8;

    private final IWaitStrategy storms = new WaitStrategyProgressive();
    private Dials dials;
    // Threads that wait for room in one queue share these. A race costs one of them a spin, or a sleep.
    private float paidShare = 1;
    private int waits;
    private int polls;
    private boolean spinning;

    @Override
    public void prepare(Map<String, Object> conf, WaitSituation situation) {
        storms.prepare(conf, situation);
        dials = Dials.of(conf);
    }

    @Override
    public int idle(int idleCounter) throws InterruptedException {
        Pace pace = dials.pace();
        if (pace == null) {
            return storms.idle(idleCounter);
        }
        if (idleCounter == 0) {
            begin(pace);
        }
        spinning = idleCounter < polls;
        park(spinning ? 1 : pace.sleepNanos(idleCounter - polls));
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        return Math.min(idleCounter, Integer.MAX_VALUE - 1) + 1;
    }

    /** Storm does not tell of a wait's end, so the last one is judged as the next begins. */
    private void begin(Pace pace) {
        if (polls > 0) {
            paidShare += ((spinning ? 1 : 0) - paidShare) / MEMORY;
        }
        polls = paidShare >= 0.5 || ++waits % WAITS_PER_RETRY == 0 ? pace.polls() : 0;
    }

    void park(long nanos) {
        LockSupport.parkNanos(nanos);
    }
}
