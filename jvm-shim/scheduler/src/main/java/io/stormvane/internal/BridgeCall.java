package io.stormvane.internal;

import io.stormvane.internal.wire.Optimizer;
import io.stormvane.internal.wire.Refusal;
import io.stormvane.internal.wire.bridgeConstants;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Proxy;
import java.net.Socket;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TIOStreamTransport;
import org.apache.thrift.transport.layered.TFramedTransport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One call on a connection of its own, so that a late reply can never be taken for the next round's. */
final class BridgeCall<T> implements Callable<T> {
    private static final Logger LOG = LoggerFactory.getLogger(BridgeCall.class);

    private static final int MAX_REPLY_BYTES = 64 << 20;
    private static final String SHIM_VERSION =
        Objects.requireNonNullElse(BridgeCall.class.getPackage().getImplementationVersion(), "dev");

    private final OptimizerSource source;
    private final Body<T> body;
    private final Deadline deadline;
    private final Socket socket = new Socket(Proxy.NO_PROXY);
    private int maxRequestBytes = Integer.MAX_VALUE;

    /** What is said after the greeting. */
    interface Body<T> {
        T send(Optimizer.Client client) throws TException;
    }

    BridgeCall(OptimizerSource source, Deadline deadline, Body<T> body) {
        this.source = source;
        this.body = body;
        this.deadline = deadline;
    }

    @Override
    public T call() throws NoPlanException, InterruptedException {
        Endpoint endpoint = source.endpoint(deadline);
        try {
            Socket connection = endpoint.connect(socket, deadline);
            // For a caller that never abandons it. The others do so first.
            connection.setSoTimeout(2 * deadline.millisLeft() + 1000);
            Optimizer.Client client = new Optimizer.Client(new TBinaryProtocol(new TFramedTransport(
                new TIOStreamTransport(connection.getInputStream(), limited(connection.getOutputStream())), MAX_REPLY_BYTES)));
            maxRequestBytes = client.hello(bridgeConstants.VERSION, endpoint.token(), SHIM_VERSION).getMaxRequestBytes();
            return body.send(client);
        } catch (Refusal refusal) {
            throw new NoPlanException("the optimizer refused the round: " + refusal.getMessage());
        } catch (IOException | TException e) {
            throw new NoPlanException("the call to the optimizer at " + endpoint + " failed: " + e.getMessage());
        }
    }

    /** Thrift writes a frame in one piece. The optimizer's own refusal could be lost as it hangs up. */
    private OutputStream limited(OutputStream stream) {
        return new FilterOutputStream(stream) {
            @Override
            public void write(byte[] frame, int offset, int length) throws IOException {
                if (length - Integer.BYTES > maxRequestBytes) {
                    throw new IOException("the round is over the optimizer's limit of " + maxRequestBytes + " bytes");
                }
                out.write(frame, offset, length);
            }
        };
    }

    /** Ends the call wherever it is. */
    void abandon() {
        try {
            socket.close();
        } catch (IOException e) {
            LOG.debug("Stormvane: cannot close the bridge's socket", e);
        }
    }
}
