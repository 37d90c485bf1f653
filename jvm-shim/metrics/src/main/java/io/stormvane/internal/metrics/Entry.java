package io.stormvane.internal.metrics;

import io.stormvane.internal.metrics.wire.Collector;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.X509TrustManager;
import org.apache.thrift.TException;

/** How a worker and an optimizer come to trust each other, for one attempt to connect. */
interface Entry extends X509TrustManager {
    /** Those at which a Nimbus host may take reports. */
    int[] ports();

    /** Returns zero once the worker is admitted, and else the milliseconds until it should try again. */
    long greet(Collector.Client collector, Certificate server) throws TException, GeneralSecurityException;

    @Override
    default void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        throw new CertificateException("the plugin accepts no connection");
    }

    @Override
    default X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }

    /** Makes one. */
    interface Source {
        Entry get() throws IOException;
    }
}
