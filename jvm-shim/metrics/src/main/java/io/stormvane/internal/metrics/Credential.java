package io.stormvane.internal.metrics;

import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.security.cert.CertificateEncodingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Properties;
import org.slf4j.LoggerFactory;

/** One optimizer's port, certificate and report-only token, from a supervisor bundle. Each Nimbus host makes its own. */
final class Credential {
    private final int port;
    private final String token;
    private final byte[] certificate;

    private Credential(Properties file) {
        if (!"1".equals(file.getProperty("version"))) {
            throw new IllegalArgumentException("its version is " + file.getProperty("version") + ", and this jar reads 1");
        }
        port = Integer.parseInt(field(file, "port"));
        token = field(file, "token");
        certificate = Base64.getDecoder().decode(field(file, "certificate"));
    }

    private static String field(Properties file, String name) {
        String value = file.getProperty(name, "").strip();
        if (value.isEmpty()) {
            throw new IllegalArgumentException("it has no " + name);
        }
        return value;
    }

    static Path folderBesideJar() {
        try {
            Path jar = Path.of(Credential.class.getProtectionDomain().getCodeSource().getLocation().toURI());
            return jar.resolveSibling("stormvane-metrics.d");
        } catch (URISyntaxException e) {
            throw new IllegalStateException("cannot tell where the jar is", e);
        }
    }

    /** A damaged file costs only its own Nimbus the reports. */
    static List<Credential> readAll(Path folder) throws IOException {
        List<Credential> credentials = new ArrayList<>();
        if (Files.isDirectory(folder)) {
            try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*.properties")) {
                for (Path file : files) {
                    try (InputStream content = Files.newInputStream(file)) {
                        Properties properties = new Properties();
                        properties.load(content);
                        credentials.add(new Credential(properties));
                    } catch (IOException | IllegalArgumentException e) {
                        LoggerFactory.getLogger(Credential.class).warn("Stormvane: ignored {}: {}", file, e.getMessage());
                    }
                }
            }
        }
        return credentials;
    }

    int port() {
        return port;
    }

    String token() {
        return token;
    }

    boolean isFor(Certificate server) {
        try {
            return Arrays.equals(certificate, server.getEncoded());
        } catch (CertificateEncodingException e) {
            return false;
        }
    }
}
