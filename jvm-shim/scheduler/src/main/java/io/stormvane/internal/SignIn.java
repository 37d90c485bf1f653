package io.stormvane.internal;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.storm.Config;
import org.apache.storm.security.auth.ClientAuthUtils;
import org.apache.storm.security.auth.SimpleTransportPlugin;
import org.apache.storm.security.auth.SingleUserPrincipal;
import org.apache.storm.security.auth.ThriftClient;
import org.apache.storm.security.auth.ThriftConnectionType;
import org.apache.storm.security.auth.digest.DigestSaslTransportPlugin;
import org.apache.storm.security.auth.kerberos.KerberosSaslTransportPlugin;

/** Connects to this very Nimbus as Storm's own client would with its settings: by its JAAS file, or its client certificate. */
final class SignIn {
    /** Longer than the optimizer waits for any call, of which a submission is the slowest. */
    static final int TIMEOUT_MILLIS = 180_000;

    private final Map<String, Object> conf;
    private final boolean tls;
    private final String transport;

    /** Says that Nimbus would take the caller for another user than the one asked for. */
    static final class NotAsUserException extends IOException {
        private static final long serialVersionUID = 1L;

        NotAsUserException(String message) {
            super(message);
        }
    }

    SignIn(Map<String, Object> nimbusConf) {
        conf = new HashMap<>(nimbusConf);
        // The optimizer knows when a call may be repeated.
        conf.put(Config.STORM_NIMBUS_RETRY_TIMES, 0);
        tls = Boolean.TRUE.equals(conf.get("nimbus.thrift.client.use.tls"))
            || Boolean.TRUE.equals(conf.get("nimbus.thrift.tls.server.only"));
        transport = Objects.toString(conf.get(Config.NIMBUS_THRIFT_TRANSPORT_PLUGIN),
            Objects.toString(conf.get(Config.STORM_THRIFT_TRANSPORT_PLUGIN), SimpleTransportPlugin.class.getName()));
    }

    boolean isNeeded() {
        return tls || !uses(SimpleTransportPlugin.class);
    }

    private boolean uses(Class<?> plugin) {
        return !tls && transport.equals(plugin.getName());
    }

    /** An empty user is whoever Nimbus signs in as. */
    ThriftClient connect(String host, String user) throws IOException {
        boolean another = !user.isEmpty() && !isOwn(user);
        if (another && !uses(KerberosSaslTransportPlugin.class)) {
            throw new NotAsUserException("only under Kerberos can Nimbus submit for another user");
        }
        if (another && !user.equals(localName(user))) {
            throw new NotAsUserException("storm.principal.tolocal would give its copy another owner");
        }
        // Storm's digest server answers to no other name. Its constant for TLS is newer than the oldest Storm that we run on.
        ThriftClient client = new ThriftClient(conf, ThriftConnectionType.valueOf(tls ? "NIMBUS_TLS" : "NIMBUS"),
            uses(DigestSaslTransportPlugin.class) ? "localhost" : host, null, TIMEOUT_MILLIS, another ? user : null);
        if (!client.transport().isOpen()) {
            client.close();
            throw new IOException("its sign-in was refused: see Nimbus's log");
        }
        return client;
    }

    private boolean isOwn(String user) throws IOException {
        String key = uses(KerberosSaslTransportPlugin.class) ? "principal" : uses(DigestSaslTransportPlugin.class) ? "username" : null;
        String own = key == null ? null : ClientAuthUtils.get(conf, ClientAuthUtils.LOGIN_CONTEXT_CLIENT, key);
        return own != null && user.equals(localName(own));
    }

    private String localName(String principal) {
        return ClientAuthUtils.getPrincipalToLocalPlugin(conf).toLocal(new SingleUserPrincipal(principal));
    }
}
