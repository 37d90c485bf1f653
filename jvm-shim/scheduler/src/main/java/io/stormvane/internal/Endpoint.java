package io.stormvane.internal;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import javax.net.ssl.SSLSocketFactory;

/** An optimizer's address, with what it takes to be admitted. */
final class Endpoint {
    private final String host;
    private final int port;
    private final String token;
    private final SSLSocketFactory tls;

    /** A null tls means plain TCP, which is for loopback only. */
    Endpoint(String address, String token, SSLSocketFactory tls) throws NoPlanException {
        if (!address.matches(".*:\\d{1,5}")) {
            throw new NoPlanException("the optimizer's address \"" + address + "\" is not HOST:PORT");
        }
        int colon = address.lastIndexOf(':');
        this.host = address.substring(0, colon);
        this.port = Integer.parseInt(address.substring(colon + 1));
        this.token = token;
        this.tls = tls;
    }

    String token() {
        return token;
    }

    /** Connects the socket, and returns it or its TLS wrapper. Closing the given socket ends either. */
    Socket connect(Socket socket, Deadline deadline) throws IOException, NoPlanException {
        InetSocketAddress address = new InetSocketAddress(host, port);
        if (tls == null && !address.isUnresolved() && !address.getAddress().isLoopbackAddress()) {
            throw new NoPlanException(this + " is not a loopback address, so it needs stormvane.tls.cert.file");
        }
        socket.setTcpNoDelay(true);
        socket.connect(address, deadline.millisLeft());
        return tls == null ? socket : tls.createSocket(socket, host, port, true);
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
