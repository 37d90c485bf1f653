package io.stormvane.internal.runtime.persist;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** As much of Memcached's text protocol as a journal needs. Stores can be sent in a row, before their answers are read. */
final class Memcached implements Closeable {
    private static final int TIMEOUT_MILLIS = 5000;
    private static final int LONGEST_LINE = 1024;

    private final InputStream in;
    private final OutputStream out;

    /** A value with the token for changing it only if nobody else has. */
    static final class Item {
        final byte[] value;
        final String token;

        Item(byte[] value, String token) {
            this.value = value;
            this.token = token;
        }

        String text() {
            return new String(value, US_ASCII);
        }
    }

    Memcached(InputStream in, OutputStream out) {
        this.in = new BufferedInputStream(in);
        this.out = new BufferedOutputStream(out);
    }

    static Memcached connect(String host, int port) throws IOException {
        Socket socket = new Socket();
        try {
            socket.connect(new InetSocketAddress(host, port), TIMEOUT_MILLIS);
            socket.setSoTimeout(TIMEOUT_MILLIS);
            socket.setTcpNoDelay(true);
            return new Memcached(socket.getInputStream(), socket.getOutputStream());
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    /** The command is set, add or, with a token, cas. Read its answer with {@link #stored}. */
    void send(String command, String key, int lifetimeSecs, byte[] value, String token) throws IOException {
        line(command + " " + key + " 0 " + lifetimeSecs + " " + value.length + (token == null ? "" : " " + token));
        out.write(value);
        line("");
    }

    boolean stored() throws IOException {
        String answer = answer();
        if (!answer.equals("STORED") && !answer.matches("NOT_STORED|EXISTS|NOT_FOUND|SERVER_ERROR.*")) {
            throw unexpected(answer);
        }
        return answer.equals("STORED");
    }

    boolean store(String command, String key, int lifetimeSecs, String text, String token) throws IOException {
        send(command, key, lifetimeSecs, text.getBytes(US_ASCII), token);
        return stored();
    }

    /** Goes out with the next call that has an answer. */
    void delete(String key) throws IOException {
        line("delete " + key + " noreply");
    }

    Item get(String key) throws IOException {
        return get(List.of(key)).get(key);
    }

    Map<String, Item> get(Collection<String> keys) throws IOException {
        Map<String, Item> items = new HashMap<>();
        if (keys.isEmpty()) {
            return items;
        }
        line("gets " + String.join(" ", keys));
        for (String head = answer(); !head.equals("END"); head = answer()) {
            String[] words = head.split(" ");
            if (words.length != 5 || !words[0].equals("VALUE") || !words[3].matches("\\d{1,9}")) {
                throw unexpected(head);
            }
            items.put(words[1], new Item(in.readNBytes(Integer.parseInt(words[3])), words[4]));
            if (!answer().isEmpty()) {
                throw unexpected("more than " + head);
            }
        }
        return items;
    }

    /** Returns the statistics that are whole numbers. */
    Map<String, Long> statistics() throws IOException {
        Map<String, Long> figures = new HashMap<>();
        line("stats");
        for (String line = answer(); !line.equals("END"); line = answer()) {
            String[] words = line.split(" ");
            if (!line.startsWith("STAT ")) {
                throw unexpected(line);
            } else if (words.length == 3 && words[2].matches("\\d{1,18}")) {
                figures.put(words[1], Long.valueOf(words[2]));
            }
        }
        return figures;
    }

    private void line(String text) throws IOException {
        out.write((text + "\r\n").getBytes(US_ASCII));
    }

    private String answer() throws IOException {
        out.flush();
        StringBuilder line = new StringBuilder();
        for (int c = in.read(); c != '\n'; c = in.read()) {
            if (c < 0) {
                throw new EOFException("Memcached closed the connection");
            } else if (line.append((char) c).length() > LONGEST_LINE) {
                throw unexpected(line.toString());
            }
        }
        return line.toString().stripTrailing();
    }

    private static IOException unexpected(String answer) {
        return new IOException("this is not Memcached's answer: " + answer.substring(0, Math.min(100, answer.length())));
    }

    @Override
    public void close() throws IOException {
        try (in) {
            out.flush();
        }
    }
}
