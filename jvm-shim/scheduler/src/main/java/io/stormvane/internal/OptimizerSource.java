package io.stormvane.internal;

/** Says where the optimizer listens. */
interface OptimizerSource {
    /** May wait, up to the deadline, for an optimizer that is starting. */
    Endpoint endpoint(Deadline deadline) throws NoPlanException, InterruptedException;

    /** Learns whether a round ended in time. */
    default void onRound(boolean inTime) {
    }

    /** Must not wait. */
    default void close() {
    }
}
