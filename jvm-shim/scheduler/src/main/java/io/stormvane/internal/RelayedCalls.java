package io.stormvane.internal;

import io.stormvane.internal.wire.bridgeConstants;
import java.io.IOException;
import java.util.Set;
import org.apache.storm.security.auth.ThriftClient;
import org.apache.storm.thrift.transport.TTransport;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocol;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes one caller's calls to Nimbus, and the answers back. */
final class RelayedCalls implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RelayedCalls.class);

    /** Those in nimbus.thrift, but for the search for the leader. None hands out credentials, or changes a log level. */
    private static final Set<String> ALLOWED = Set.of(
        "getLeader", "getNimbusConf", "getTopologyConf", "getTopologyInfoWithOpts", "getTopologySummary", "getTopologySummaryByName",
        "getUserTopology", "activate", "deactivate", "killTopologyWithOpts", "rebalance", "submitTopologyWithOpts",
        "beginFileUpload", "uploadChunk", "finishFileUpload", "getBlobMeta", "beginBlobDownload", "downloadBlobChunk",
        "beginCreateBlob", "uploadBlobChunk", "finishBlobUpload", "createStateInZookeeper", "deleteBlob");

    private final Connector connector;
    private ThriftClient nimbus;

    /** Signs in. */
    interface Connector {
        ThriftClient connect() throws IOException;
    }

    RelayedCalls(Connector connector) {
        this.connector = connector;
    }

    /** Returns once the caller hangs up, or a call could not be passed on. */
    void carry(TProtocol caller) {
        try {
            boolean more = true;
            while (more) {
                more = answer(RawMessage.read(caller.getTransport()::read), caller);
                caller.getTransport().flush();
            }
        } catch (TException e) {
            LOG.debug("Stormvane: a line to Nimbus has ended", e);
        }
    }

    private boolean answer(RawMessage call, TProtocol caller) throws TException {
        if (!ALLOWED.contains(call.head().name)) {
            return refuse(call, caller, bridgeConstants.NOT_RELAYED, "the shim does not pass " + call.head().name + " on to Nimbus");
        }
        RawMessage reply;
        try {
            reply = ask(call);
        } catch (SignIn.NotAsUserException e) {
            return refuse(call, caller, bridgeConstants.NOT_AS_USER, e.getMessage());
        } catch (IOException | TException | org.apache.storm.thrift.TException | RuntimeException e) {
            return refuse(call, caller, bridgeConstants.NOT_RELAYED, (nimbus == null
                ? "Nimbus cannot sign in to itself, as StormClient in its JAAS file or with its client certificate: "
                : "the shim's call to Nimbus failed: ") + rootOf(e));
        }
        caller.getTransport().write(reply.bytes());
        return true;
    }

    private RawMessage ask(RawMessage call) throws IOException, TException, org.apache.storm.thrift.TException {
        if (nimbus == null) {
            nimbus = connector.connect();
        }
        TTransport transport = nimbus.transport();
        transport.write(call.bytes());
        transport.flush();
        return RawMessage.read(transport::read);
    }

    private static boolean refuse(RawMessage call, TProtocol caller, int type, String cause) throws TException {
        caller.writeMessageBegin(new TMessage(call.head().name, TMessageType.EXCEPTION, call.head().seqid));
        new TApplicationException(type, cause).write(caller);
        caller.writeMessageEnd();
        return false;
    }

    private static String rootOf(Throwable failure) {
        return failure.getCause() == null ? failure.toString() : rootOf(failure.getCause());
    }

    @Override
    public void close() {
        if (nimbus != null) {
            nimbus.close();
        }
    }
}
