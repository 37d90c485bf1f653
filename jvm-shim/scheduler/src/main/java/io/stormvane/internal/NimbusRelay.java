package io.stormvane.internal;

import io.stormvane.internal.wire.Line;
import io.stormvane.internal.wire.Optimizer;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.thrift.TException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds lines open to the optimizer, over which that calls a Nimbus that demands a sign-in. No round waits for any. */
final class NimbusRelay {
    private static final Logger LOG = LoggerFactory.getLogger(NimbusRelay.class);

    /** Each has a thread. They bound how many of Nimbus's own threads the optimizer can hold. */
    private static final int LINES = 6;
    private static final long PAUSE_MILLIS = 1000;

    private final CountDownLatch closed = new CountDownLatch(1);

    void start(OptimizerSource source, NimbusAddress address, SignIn signIn) {
        for (int i = 0; i < LINES; i++) {
            Daemons.thread("stormvane-relay-" + i, () -> keepOffering(source, address, signIn)).start();
        }
    }

    private void keepOffering(OptimizerSource source, NimbusAddress address, SignIn signIn) {
        try {
            for (long pause = 0; !closed.await(pause, TimeUnit.MILLISECONDS);) {
                pause = address.hostAndPort().isPresent() && offer(source, address, signIn) ? 0 : PAUSE_MILLIS;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean offer(OptimizerSource source, NimbusAddress address, SignIn signIn) throws InterruptedException {
        BridgeCall<Boolean> call = new BridgeCall<>(source, Deadline.in(SignIn.TIMEOUT_MILLIS), client -> serve(client, address, signIn));
        try {
            return call.call();
        } catch (NoPlanException | RuntimeException | LinkageError e) {
            LOG.debug("Stormvane: cannot offer the optimizer a line to Nimbus", e);
            return false;
        } finally {
            call.abandon();
        }
    }

    private boolean serve(Optimizer.Client optimizer, NimbusAddress address, SignIn signIn) throws TException {
        while (closed.getCount() > 0) {
            Line line = optimizer.offerLine(address.hostAndPort().orElseThrow());
            if (line.isWanted()) {
                try (RelayedCalls calls = new RelayedCalls(() -> signIn.connect(address.host(), line.getUser()))) {
                    calls.carry(optimizer.getInputProtocol());
                }
                return true;
            }
        }
        return false;
    }

    void close() {
        closed.countDown();
    }
}
