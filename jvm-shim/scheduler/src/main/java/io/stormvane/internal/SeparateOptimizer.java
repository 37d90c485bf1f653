package io.stormvane.internal;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;

/** An optimizer that somebody else runs. Its files are read in each round, so they can change without a restart. */
final class SeparateOptimizer implements OptimizerSource {
    private final ShimSettings settings;

    SeparateOptimizer(ShimSettings settings) {
        this.settings = settings;
    }

    @Override
    public Endpoint endpoint(Deadline deadline) throws NoPlanException {
        Optional<Path> certificate = settings.certificateFile();
        SSLSocketFactory tls = certificate.isPresent() ? trustOnly(certificate.get()) : null;
        return new Endpoint(settings.optimizerAddress().orElseThrow(), token(settings.dataDir().resolve("bridge.token")), tls);
    }

    private static String token(Path file) throws NoPlanException {
        try {
            if (!PosixFilePermissions.toString(Files.getPosixFilePermissions(file)).endsWith("------")) {
                throw new NoPlanException("other users have access to " + file + " (run chmod 600 on it)");
            }
            return Files.readString(file).strip();
        } catch (IOException e) {
            throw new NoPlanException("the optimizer's token cannot be read from " + file + " (" + e.getClass().getSimpleName() + ")");
        }
    }

    /** Trusting the optimizer's own certificate, and no authority, makes a check of the host name needless. */
    private static SSLSocketFactory trustOnly(Path certificate) throws NoPlanException {
        try (InputStream pem = Files.newInputStream(certificate)) {
            KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
            trusted.load(null, null);
            trusted.setCertificateEntry("optimizer", CertificateFactory.getInstance("X.509").generateCertificate(pem));
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(trusted);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context.getSocketFactory();
        } catch (IOException | GeneralSecurityException e) {
            throw new NoPlanException("stormvane.tls.cert.file cannot be read: " + e);
        }
    }
}
