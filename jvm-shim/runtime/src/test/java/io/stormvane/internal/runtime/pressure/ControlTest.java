package io.stormvane.internal.runtime.pressure;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** A source with a backlog feeds one bolt, on a simulated clock. */
class ControlTest {
    private static final int QUEUE = 32_768;

    private long nanos;
    private long backlog;
    private double worstWait;
    private double done;
    private Throttle throttle;
    private Sensor sensor;
    private Queue<Signal> onTheirWay;

    private void start(double limit, int latePeriods) {
        backlog = 0;
        throttle = new Throttle(limit, () -> nanos);
        sensor = new Sensor(0.1);
        onTheirWay = new ArrayDeque<>(Collections.nCopies(latePeriods, Signal.CLEAR));
    }

    private void run(double secs, double offered, double capacity) {
        worstWait = 0;
        done = 0;
        double source = 0;
        double work = 0;
        for (int period = 0; period < 20 * secs; period++) {
            long emitted = throttle.count();
            long executed = 0;
            for (int milli = 0; milli < 50; milli++) {
                nanos += 1_000_000;
                for (source = Math.min(source, 1) + offered / 1000; source >= 1 && backlog < QUEUE && throttle.allows(); source--) {
                    throttle.spend();
                    backlog++;
                }
                for (work = Math.min(work, 1) + capacity / 1000; work >= 1 && backlog > 0; work--) {
                    backlog--;
                    executed++;
                }
            }
            onTheirWay.add(sensor.read(backlog, executed, 0.05));
            throttle.step(onTheirWay.remove(), (throttle.count() - emitted) / 0.05);
            worstWait = Math.max(worstWait, backlog / capacity);
            done += executed / secs;
        }
    }

    @Test
    void anyBoltStaysBusyWithAShortQueue() {
        Random random = new Random(1);
        for (int i = 0; i < 20; i++) {
            double capacity = 200 * Math.pow(200, random.nextDouble());
            start(100, random.nextInt(2));
            run(20, 30 * capacity, capacity);
            run(20, 30 * capacity, capacity);
            assertTrue(done > 0.97 * capacity && worstWait < 0.25, done + " of " + capacity + " waited up to " + worstWait);
        }
    }

    @Test
    void aFullQueueDrainsAndTheLimitIsLiftedOnceTheLoadHasPassed() {
        start(Throttle.NONE, 1);
        run(30, 1e6, 10_000);
        assertTrue(done > 9500, "it did " + done);
        run(5, 1e6, 10_000);
        assertTrue(worstWait < 0.25, "they waited " + worstWait);
        run(5, 5000, 10_000);
        assertEquals(Throttle.NONE, throttle.limit());
    }

    @Test
    void aBoltThatKeepsUpSlowsNobody() {
        start(Throttle.NONE, 0);
        run(10, 9500, 10_000);
        assertEquals(9500, done, 10);
        assertEquals(Throttle.NONE, throttle.limit());
    }

    @Test
    void betweenItsTwoMarksASignalStaysAsItIs() {
        sensor = new Sensor(0.1);
        assertEquals(Signal.CLEAR, settle(60));
        assertEquals(Signal.SLOW, settle(150));
        assertEquals(Signal.HOLD, settle(70));
        assertEquals(Signal.CLEAR, settle(20));
    }

    /** Takes the backlog of a bolt that does 1,000 a second there slowly. */
    private Signal settle(long to) {
        Signal signal = null;
        for (int i = 0; i < 300; i++) {
            backlog += Long.signum(to - backlog);
            signal = sensor.read(backlog, 50, 0.05);
        }
        return signal;
    }

    @Test
    void aNoticeThatIsNotRenewedExpires() {
        StoredSignal notice = new StoredSignal(StoredSignal.encode(Signal.SLOW, 1), 0);
        long later = 4 * StoredSignal.RENEWAL_NANOS;
        assertEquals(Signal.SLOW, notice.signalAt(StoredSignal.RENEWAL_NANOS));
        assertEquals(Signal.CLEAR,
            notice.renewedBy(new StoredSignal(StoredSignal.encode(Signal.SLOW, 1), later)).signalAt(later));
        assertEquals(Signal.SLOW,
            notice.renewedBy(new StoredSignal(StoredSignal.encode(Signal.SLOW, 2), later)).signalAt(later));
        for (byte[] junk : new byte[][] {{}, {1}, {1, 9}, {1, -1}, {2, 2}}) {
            assertEquals(Signal.CLEAR, new StoredSignal(junk, 0).signalAt(0));
        }
    }
}
