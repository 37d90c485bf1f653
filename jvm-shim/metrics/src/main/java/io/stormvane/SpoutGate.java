package io.stormvane;

import io.stormvane.internal.metrics.Dials;
import io.stormvane.internal.metrics.PendingWindow;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.storm.ICredentialsListener;
import org.apache.storm.spout.ISpout;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.utils.Utils;

/** Asks a spout for tuples only while its executor's pending window has room. Stormvane's validator puts it in place. */
public final class SpoutGate implements ISpout, ICredentialsListener {
    private static final long serialVersionUID = 1L;

    private final ISpout spout;
    private transient PendingWindow window;

    /** Storm calls it in the worker, with the spout as its owner serialized it. */
    public SpoutGate(ByteBuffer serialized) {
        byte[] bytes = new byte[serialized.remaining()];
        serialized.duplicate().get(bytes);
        spout = Utils.javaDeserialize(bytes, ISpout.class);
    }

    @Override
    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector collector) {
        window = Dials.of(conf).windowOf(context, collector::getPendingCount);
        spout.open(conf, context, collector);
    }

    @Override
    public void nextTuple() {
        if (window.hasRoom()) {
            spout.nextTuple();
        }
    }

    @Override
    public void ack(Object id) {
        window.acked();
        spout.ack(id);
    }

    @Override
    public void fail(Object id) {
        spout.fail(id);
    }

    @Override
    public void activate() {
        spout.activate();
    }

    @Override
    public void deactivate() {
        window.rest();
        spout.deactivate();
    }

    @Override
    public void close() {
        spout.close();
    }

    @Override
    public void setCredentials(Map<String, String> credentials) {
        if (spout instanceof ICredentialsListener) {
            ((ICredentialsListener) spout).setCredentials(credentials);
        }
    }
}
