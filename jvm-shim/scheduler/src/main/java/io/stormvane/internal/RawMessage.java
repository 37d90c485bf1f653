package io.stormvane.internal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.protocol.TProtocolUtil;
import org.apache.thrift.protocol.TType;
import org.apache.thrift.transport.TIOStreamTransport;

/** Exactly one message of Thrift's binary protocol. It is read only to find its end, which not every transport marks. */
final class RawMessage {
    private final TMessage head;
    private final byte[] bytes;

    /** A transport of our Thrift, or of Storm's. */
    interface Source {
        int read(byte[] into, int offset, int length) throws TException, org.apache.storm.thrift.TException;
    }

    private RawMessage(TMessage head, byte[] bytes) {
        this.head = head;
        this.bytes = bytes;
    }

    static RawMessage read(Source source) throws TException {
        ByteArrayOutputStream seen = new ByteArrayOutputStream();
        TProtocol protocol = new TBinaryProtocol(new TIOStreamTransport(copying(source, seen)));
        TMessage head = protocol.readMessageBegin();
        TProtocolUtil.skip(protocol, TType.STRUCT);
        return new RawMessage(head, seen.toByteArray());
    }

    private static InputStream copying(Source source, ByteArrayOutputStream seen) {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 1 ? -1 : Byte.toUnsignedInt(one[0]);
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                try {
                    int count = source.read(into, offset, length);
                    seen.write(into, offset, Math.max(0, count));
                    return count;
                } catch (TException | org.apache.storm.thrift.TException e) {
                    throw new IOException(e);
                }
            }
        };
    }

    TMessage head() {
        return head;
    }

    byte[] bytes() {
        return bytes;
    }
}
