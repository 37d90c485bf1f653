package io.stormvane.internal.metrics;

import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.X509TrustManager;

/** Trusts exactly the certificates of the supervisor bundles, under whatever name their hosts are reached. */
final class PinnedTrust implements X509TrustManager {
    private final List<Credential> credentials;

    PinnedTrust(List<Credential> credentials) {
        this.credentials = credentials;
    }

    Credential credentialFor(Certificate server) throws CertificateException {
        return credentials.stream().filter(credential -> credential.isFor(server)).findFirst().orElseThrow(
            () -> new CertificateException("no bundle on this supervisor has its certificate: unpack that host's bundle here"));
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        credentialFor(chain[0]);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        throw new CertificateException("the plugin accepts no connection");
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }
}
