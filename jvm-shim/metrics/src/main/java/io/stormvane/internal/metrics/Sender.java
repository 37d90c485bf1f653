package io.stormvane.internal.metrics;

import io.stormvane.internal.metrics.wire.Collector;
import io.stormvane.internal.metrics.wire.Report;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TIOStreamTransport;
import org.apache.thrift.transport.layered.TFramedTransport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports to one Nimbus host. A report is made only when it can be sent, so nothing piles up while the host is away. */
final class Sender implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Sender.class);

    private static final int TIMEOUT_MILLIS = 10_000;
    private static final long SHORTEST_PAUSE_MILLIS = 500;
    private static final long LONGEST_PAUSE_MILLIS = 30_000;

    private final String host;
    private final Entry.Source entries;
    private final Supplier<Report> reports;
    private Socket socket;
    private Collector.Client collector;
    private long pauseMillis;
    private String lastFailure;

    Sender(String host, Entry.Source entries, Supplier<Report> reports) {
        this.host = host;
        this.entries = entries;
        this.reports = reports;
    }

    /** Returns the milliseconds until it should be called again. */
    long send() {
        try {
            long later = collector == null ? connect() : 0;
            if (later > 0) {
                // Anyone could have said so, and must not silence the worker for long.
                return Math.min(LONGEST_PAUSE_MILLIS, Math.max(SHORTEST_PAUSE_MILLIS, later));
            }
            Report report = reports.get();
            long due = collector.report(report);
            Optional<Dials> dials = Dials.inUse(report.getTopology());
            if (dials.isPresent()) {
                dials.get().take(collector.orders());
            }
            if (lastFailure != null) {
                LOG.info("Stormvane: reports reach {} again", host);
            }
            lastFailure = null;
            pauseMillis = 0;
            return Math.max(SHORTEST_PAUSE_MILLIS, due);
        } catch (IOException | GeneralSecurityException | TException e) {
            close();
            if (!e.toString().equals(lastFailure)) {
                LOG.warn("Stormvane: cannot report to {}, and will keep trying: {}", host, e.toString());
            }
            lastFailure = e.toString();
            pauseMillis = Math.min(LONGEST_PAUSE_MILLIS, 2 * pauseMillis + SHORTEST_PAUSE_MILLIS);
            // Thousands of workers lose an optimizer at the same moment, and must not come back so.
            return pauseMillis + ThreadLocalRandom.current().nextLong(pauseMillis);
        }
    }

    /** Reads the credentials each time, so that new ones need no restart of the worker. It returns as {@link Entry#greet}. */
    private long connect() throws IOException, GeneralSecurityException, TException {
        Entry entry = entries.get();
        IOException failure = new IOException("no port is known");
        long later = 0;
        for (int port : entry.ports()) {
            try {
                later = connect(port, entry);
                if (later == 0) {
                    return 0;
                }
            } catch (IOException e) {
                failure = e;
            }
            close();
        }
        if (later == 0) {
            throw failure;
        }
        return later;
    }

    private long connect(int port, Entry entry) throws IOException, GeneralSecurityException, TException {
        socket = new Socket();
        socket.connect(new InetSocketAddress(host, port), TIMEOUT_MILLIS);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(new KeyManager[0], new TrustManager[] {entry}, null);
        SSLSocket secure = (SSLSocket) tls.getSocketFactory().createSocket(socket, host, port, true);
        secure.startHandshake();
        Collector.Client client = new Collector.Client(
            new TBinaryProtocol(new TFramedTransport(new TIOStreamTransport(secure.getInputStream(), secure.getOutputStream()))));
        long later = entry.greet(client, secure.getSession().getPeerCertificates()[0]);
        collector = client;
        return later;
    }

    @Override
    public void close() {
        collector = null;
        try {
            if (socket != null) {
                socket.close();
            }
        } catch (IOException e) {
            LOG.debug("Stormvane: cannot close the connection to {}", host, e);
        }
    }
}
