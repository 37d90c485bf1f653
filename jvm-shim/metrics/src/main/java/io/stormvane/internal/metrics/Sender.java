package io.stormvane.internal.metrics;

import io.stormvane.internal.metrics.wire.Collector;
import io.stormvane.internal.metrics.wire.Report;
import io.stormvane.internal.metrics.wire.reportsConstants;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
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
    private final Path credentials;
    private final Supplier<Report> reports;
    private Socket socket;
    private Collector.Client collector;
    private long pauseMillis;
    private String lastFailure;

    Sender(String host, Path credentials, Supplier<Report> reports) {
        this.host = host;
        this.credentials = credentials;
        this.reports = reports;
    }

    /** Returns the milliseconds until it should be called again. */
    long send() {
        try {
            if (collector == null) {
                connect();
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

    /** Reads the credentials each time, so that new ones need no restart of the worker. */
    private void connect() throws IOException, GeneralSecurityException, TException {
        List<Credential> known = Credential.readAll(credentials);
        int[] ports = known.stream().mapToInt(Credential::port).distinct().sorted().toArray();
        for (int i = 0; collector == null; i++) {
            try {
                connect(ports[i], new PinnedTrust(known));
            } catch (IOException e) {
                close();
                if (i == ports.length - 1) {
                    throw e;
                }
            }
        }
    }

    private void connect(int port, PinnedTrust trust) throws IOException, GeneralSecurityException, TException {
        socket = new Socket();
        socket.connect(new InetSocketAddress(host, port), TIMEOUT_MILLIS);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(new KeyManager[0], new TrustManager[] {trust}, null);
        SSLSocket secure = (SSLSocket) tls.getSocketFactory().createSocket(socket, host, port, true);
        secure.startHandshake();
        String token = trust.credentialFor(secure.getSession().getPeerCertificates()[0]).token();
        Collector.Client client = new Collector.Client(
            new TBinaryProtocol(new TFramedTransport(new TIOStreamTransport(secure.getInputStream(), secure.getOutputStream()))));
        client.hello(reportsConstants.VERSION, token);
        collector = client;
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
