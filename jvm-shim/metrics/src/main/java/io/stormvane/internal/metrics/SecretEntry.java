package io.stormvane.internal.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stormvane.internal.metrics.wire.Admission;
import io.stormvane.internal.metrics.wire.Collector;
import io.stormvane.internal.metrics.wire.reportsConstants;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.thrift.TException;

/** Goes by the topology's own secret. The handshake takes any certificate, and each side then proves the secret for that one. */
final class SecretEntry implements Entry {
    private static final String ALGORITHM = "HmacSHA256";

    private final String topology;
    private final SecretKeySpec secret;
    private final int[] ports;

    SecretEntry(String topology, String secret, int... ports) {
        this.topology = topology;
        this.secret = new SecretKeySpec(secret.getBytes(UTF_8), ALGORITHM);
        this.ports = ports.clone();
    }

    @Override
    public int[] ports() {
        return ports.clone();
    }

    @Override
    public long greet(Collector.Client collector, Certificate server) throws TException, GeneralSecurityException {
        Admission admission = collector.prove(reportsConstants.VERSION, topology, ByteBuffer.wrap(proof("worker", server)));
        if (!admission.isSetProof()) {
            return Math.max(1, admission.getDueMillis());
        }
        if (!MessageDigest.isEqual(admission.getProof(), proof("optimizer", server))) {
            throw new CertificateException("it does not know this topology's secret");
        }
        return 0;
    }

    private byte[] proof(String role, Certificate server) throws GeneralSecurityException {
        Mac mac = Mac.getInstance(ALGORITHM);
        mac.init(secret);
        mac.update(role.getBytes(UTF_8));
        return mac.doFinal(server.getEncoded());
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) {
        // Nothing is sent or believed until greet has checked it.
    }
}
