package io.stormvane.internal.runtime.pressure;

/** Turns a bolt's backlog into a signal. It goes by how long tuples will wait shortly, so that it acts before the queue is long. */
final class Sensor {
    private static final double LOOK_AHEAD_SECS = 1;
    /** The signal clears at this part of the longest wait. Between the two it stays as it is. */
    private static final double CLEAR_SHARE = 0.25;
    /** A queue that shrinks by this part of the bolt's rate needs nothing slower, however long it is. */
    private static final double FAST_DRAIN = 0.3;
    private static final double SMOOTHING = 0.4;
    /** A few tuples can be in any queue at any moment. */
    private static final int LEAST_BACKLOG = 4;

    private final double longestWaitSecs;
    private double rate;
    private double growth;
    private long lastBacklog;
    private boolean wasAbove;
    private Signal signal = Signal.CLEAR;

    Sensor(double longestWaitSecs) {
        this.longestWaitSecs = longestWaitSecs;
    }

    Signal read(long backlog, long executed, double secs) {
        rate += SMOOTHING * (executed / secs - rate);
        growth += SMOOTHING * ((backlog - lastBacklog) / secs - growth);
        lastBacklog = backlog;
        double pace = Math.max(1, Math.max(rate, executed / secs));
        double wait = backlog / pace;
        double soon = wait + LOOK_AHEAD_SECS * growth / pace;
        boolean above = backlog >= LEAST_BACKLOG && soon > longestWaitSecs && wait > CLEAR_SHARE * longestWaitSecs;
        if (above && (wasAbove || signal != Signal.CLEAR)) {
            signal = growth > -FAST_DRAIN * pace ? Signal.SLOW : Signal.HOLD;
        } else if (backlog < LEAST_BACKLOG || soon < CLEAR_SHARE * longestWaitSecs) {
            signal = Signal.CLEAR;
        } else if (signal == Signal.SLOW) {
            signal = Signal.HOLD;
        }
        wasAbove = above;
        return signal;
    }
}
