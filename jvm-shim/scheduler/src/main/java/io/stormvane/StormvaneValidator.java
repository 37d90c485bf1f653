package io.stormvane;

import io.stormvane.internal.Submissions;
import java.util.Map;
import org.apache.storm.generated.InvalidTopologyException;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.nimbus.ITopologyValidator;

/**
 * Under resources packing, gives a new topology the ackers and event loggers that the ResourceAwareScheduler
 * would. Nimbus does that only for a scheduler of that very name. Where the autoscaler or tuning acts, it also sets the
 * topology up for that, and where workers report, it gives each topology a secret for that.
 * Name this class in {@code nimbus.topology.validator}.
 */
public class StormvaneValidator implements ITopologyValidator {
    private volatile Submissions submissions = new Submissions(Map.of());

    @Override
    public void prepare(Map<String, Object> conf) {
        submissions = new Submissions(conf);
    }

    @Override
    public void validate(String name, Map<String, Object> topologyConf, StormTopology topology) throws InvalidTopologyException {
        submissions.admit(name, topologyConf, topology);
    }
}
