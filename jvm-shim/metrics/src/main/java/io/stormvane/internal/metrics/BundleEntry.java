package io.stormvane.internal.metrics;

import io.stormvane.internal.metrics.wire.Collector;
import io.stormvane.internal.metrics.wire.reportsConstants;
import java.io.IOException;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import org.apache.thrift.TException;

/** For a topology without a secret. It trusts exactly the certificates of the supervisor bundles, under whatever names. */
final class BundleEntry implements Entry {
    private final List<Credential> credentials;

    BundleEntry(Path folder) throws IOException {
        credentials = Credential.readAll(folder);
        if (credentials.isEmpty()) {
            throw new IOException("this topology was given no secret, and " + folder + " holds no usable credentials: run "
                + "`stormvane doctor` on Nimbus, or unpack the supervisor bundle in this Storm home");
        }
    }

    @Override
    public int[] ports() {
        return credentials.stream().mapToInt(Credential::port).distinct().sorted().toArray();
    }

    @Override
    public long greet(Collector.Client collector, Certificate server) throws TException, CertificateException {
        collector.hello(reportsConstants.VERSION, credentialFor(server).token());
        return 0;
    }

    private Credential credentialFor(Certificate server) throws CertificateException {
        return credentials.stream().filter(credential -> credential.isFor(server)).findFirst().orElseThrow(
            () -> new CertificateException("no bundle on this supervisor has its certificate: unpack that host's bundle here"));
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        credentialFor(chain[0]);
    }
}
