package io.stormvane.internal.runtime;

import java.util.Map;
import java.util.Objects;
import org.apache.storm.ICredentialsListener;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.topology.OutputFieldsDeclarer;

/** Passes on whatever a wrapper has no business with. */
public abstract class BoltWrapper implements IRichBolt, ICredentialsListener {
    private static final long serialVersionUID = 1L;

    protected final IRichBolt inner;

    protected BoltWrapper(IRichBolt inner) {
        this.inner = Objects.requireNonNull(inner, "the bolt is null");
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
