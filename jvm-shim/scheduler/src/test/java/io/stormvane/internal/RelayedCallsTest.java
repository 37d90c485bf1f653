package io.stormvane.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.stormvane.internal.wire.bridgeConstants;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.storm.generated.Nimbus;
import org.apache.storm.thrift.protocol.TBinaryProtocol;
import org.apache.storm.thrift.transport.TSSLTransportFactory;
import org.apache.storm.thrift.transport.TServerSocket;
import org.apache.storm.utils.Utils;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.transport.TIOStreamTransport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Storm's own TLS server fails on every call under Java 17, so its Nimbus service is put behind a plain TLS socket here. */
class RelayedCallsTest {
    private final Map<String, Object> conf = new HashMap<>(Utils.readDefaultConfig());
    private final List<String> served = new CopyOnWriteArrayList<>();

    private byte[] carry(String user, String... calls) throws TException {
        ByteArrayOutputStream requests = new ByteArrayOutputStream();
        TProtocol out = new org.apache.thrift.protocol.TBinaryProtocol(new TIOStreamTransport(requests));
        for (String call : calls) {
            out.writeMessageBegin(new TMessage(call, TMessageType.CALL, 1));
            out.writeFieldStop();
        }
        ByteArrayOutputStream replies = new ByteArrayOutputStream();
        try (RelayedCalls relayed = new RelayedCalls(() -> new SignIn(conf).connect("127.0.0.1", user))) {
            relayed.carry(new org.apache.thrift.protocol.TBinaryProtocol(
                new TIOStreamTransport(new ByteArrayInputStream(requests.toByteArray()), replies)));
        }
        return replies.toByteArray();
    }

    private static TApplicationException refusalIn(byte[] reply) throws TException {
        TProtocol in = new org.apache.thrift.protocol.TBinaryProtocol(new TIOStreamTransport(new ByteArrayInputStream(reply)));
        assertEquals(TMessageType.EXCEPTION, in.readMessageBegin().type);
        return TApplicationException.readFrom(in);
    }

    private void serve(TServerSocket server) {
        Nimbus.Iface nimbus = (Nimbus.Iface) Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Nimbus.Iface.class},
            (proxy, method, arguments) -> served.add(method.getName()) ? "the conf" : null);
        try {
            TBinaryProtocol protocol = new TBinaryProtocol(server.accept());
            while (true) {
                new Nimbus.Processor<>(nimbus).process(protocol, protocol);
            }
        } catch (org.apache.storm.thrift.TException e) {
            // The shim has hung up.
        }
    }

    private static String keyStoreIn(Path dir) throws IOException, InterruptedException {
        String store = dir.resolve("keys.jks").toString();
        assertEquals(0, new ProcessBuilder(System.getProperty("java.home") + "/bin/keytool", "-genkeypair", "-keyalg", "RSA",
            "-dname", "CN=nimbus", "-ext", "SAN=ip:127.0.0.1", "-storetype", "JKS", "-keystore", store,
            "-storepass", "changeit", "-keypass", "changeit").start().waitFor());
        return store;
    }

    @Test
    void callsPassOverTlsWithNimbussOwnCertificateAndOnlyThoseThatWeNeed(@TempDir Path dir) throws Exception {
        assumeTrue(conf.containsKey("nimbus.thrift.tls.port"), "this Storm has no TLS");
        String store = keyStoreIn(dir);
        TSSLTransportFactory.TSSLTransportParameters tls = new TSSLTransportFactory.TSSLTransportParameters();
        tls.setKeyStore(store, "changeit");
        tls.setTrustStore(store, "changeit");
        tls.requireClientAuth(true);
        try (TServerSocket server = TSSLTransportFactory.getServerSocket(0, 0, InetAddress.getLoopbackAddress(), tls)) {
            new Thread(() -> serve(server)).start();
            conf.putAll(Map.of("nimbus.thrift.tls.port", server.getServerSocket().getLocalPort(), "nimbus.thrift.tls.server.only", true));
            for (String kind : List.of("keystore", "truststore")) {
                conf.put("nimbus.thrift.tls.client." + kind + ".path", store);
                conf.put("nimbus.thrift.tls.client." + kind + ".password", "changeit");
            }
            assertTrue(new SignIn(conf).isNeeded());
            String replies = new String(carry("", "getNimbusConf", "setLogConfig", "getNimbusConf"), StandardCharsets.ISO_8859_1);
            assertTrue(replies.contains("the conf") && replies.contains("does not pass setLogConfig on"), replies);
            assertEquals(List.of("getNimbusConf"), served);
            assertEquals(bridgeConstants.NOT_AS_USER, refusalIn(carry("ann", "submitTopologyWithOpts")).getType());
        }
    }

    @Test
    void signInThatFailsIsNamed() throws TException {
        assertFalse(new SignIn(conf).isNeeded());
        conf.put("nimbus.thrift.tls.server.only", true);
        TApplicationException refusal = refusalIn(carry("", "getLeader"));
        assertEquals(bridgeConstants.NOT_RELAYED, refusal.getType());
        assertTrue(refusal.getMessage().startsWith("Nimbus cannot sign in to itself"), refusal.getMessage());
    }
}
