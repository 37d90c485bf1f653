package io.stormvane.internal.metrics;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.stormvane.internal.metrics.wire.Admission;
import io.stormvane.internal.metrics.wire.Collector;
import io.stormvane.internal.metrics.wire.Report;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SenderTest {
    @TempDir
    private Path folder;

    private void credential(String name, String content) throws IOException {
        Files.writeString(folder.resolve(name + ".properties"), content);
    }

    @Test
    void anHourWithoutACollectorMakesNoReportAndFewAttempts() throws Exception {
        AtomicInteger reports = new AtomicInteger();
        try (ServerSocket rude = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
            Sender sender = new Sender("127.0.0.1", () -> new BundleEntry(folder), () -> new Report().setPort(reports.incrementAndGet()))) {
            credential("a", "version=1\nport=" + rude.getLocalPort() + "\ntoken=t\ncertificate=AAAA\n");
            new Thread(() -> hangUp(rude)).start();
            int attempts = 0;
            for (long millis = 0; millis < 3_600_000; attempts++) {
                long pause = sender.send();
                assertTrue(pause <= 60_000, "a collector that is back has reports within a minute");
                millis += pause;
            }
            assertTrue(attempts < 130, attempts + " attempts");
        }
        assertEquals(0, reports.get());
    }

    private static void hangUp(ServerSocket server) {
        while (!server.isClosed()) {
            try {
                server.accept().close();
            } catch (IOException e) {
                return;
            }
        }
    }

    @Test
    void aDamagedCredentialCostsOnlyItself() throws IOException {
        assertTrue(assertThrows(IOException.class, () -> new BundleEntry(folder)).getMessage().contains("unpack the supervisor bundle"));
        credential("newer", "version=2\n");
        credential("cut", "version=1\nport=76");
        credential("garbled", "version=1\nport=x\ntoken=\\u12\n");
        credential("windows", "version=1\r\nport = 7628 \r\ntoken=t\r\ncertificate=AAAA");
        List<Credential> usable = Credential.readAll(folder);
        assertEquals(1, usable.size());
        assertEquals(7628, usable.get(0).port());
    }

    @Test
    void aCertificateThatTheJvmTrustsIsNoOptimizer() throws Exception {
        credential("a", "version=1\nport=1\ntoken=t\ncertificate=AAAA\n");
        TrustManagerFactory system = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        system.init((KeyStore) null);
        X509Certificate[] trusted = ((X509TrustManager) system.getTrustManagers()[0]).getAcceptedIssuers();
        assertThrows(CertificateException.class, () -> new BundleEntry(folder).checkServerTrusted(trusted, "EC"));

        Collector.Client impostor = new Collector.Client(null) {
            @Override
            public Admission prove(int version, String topology, ByteBuffer proof) {
                return new Admission().setProof(proof);
            }
        };
        assertThrows(CertificateException.class, () -> new SecretEntry("t", "secret").greet(impostor, trusted[0]));
    }
}
