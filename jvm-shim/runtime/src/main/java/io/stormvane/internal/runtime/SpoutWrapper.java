package io.stormvane.internal.runtime;

import java.util.Map;
import java.util.Objects;
import org.apache.storm.ICredentialsListener;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.IRichSpout;
import org.apache.storm.topology.OutputFieldsDeclarer;

/** Passes on whatever a wrapper has no business with. */
public abstract class SpoutWrapper implements IRichSpout, ICredentialsListener {
    private static final long serialVersionUID = 1L;

    protected final IRichSpout inner;

    protected SpoutWrapper(IRichSpout inner) {
        this.inner = Objects.requireNonNull(inner, "the spout is null");
    }

    /** Storm's collector sends some of its overloads straight to its delegate. Behind a second one, a tap sees them all. */
    protected final void openInner(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector tap) {
        inner.open(conf, context, new SpoutOutputCollector(tap));
    }

    @Override
    public void activate() {
        inner.activate();
    }

    @Override
    public void deactivate() {
        inner.deactivate();
    }

    @Override
    public void ack(Object id) {
        inner.ack(id);
    }

    @Override
    public void fail(Object id) {
        inner.fail(id);
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        inner.declareOutputFields(declarer);
    }

    @Override
    public Map<String, Object> getComponentConfiguration() {
        return inner.getComponentConfiguration();
    }

    @Override
    public void setCredentials(Map<String, String> credentials) {
        if (inner instanceof ICredentialsListener) {
            ((ICredentialsListener) inner).setCredentials(credentials);
        }
    }
}
