package io.stormvane.internal;

import java.security.Principal;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.storm.Config;
import org.apache.storm.generated.InvalidTopologyException;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.nimbus.DefaultTopologyValidator;
import org.apache.storm.nimbus.ITopologyValidator;
import org.apache.storm.security.auth.ClientAuthUtils;
import org.apache.storm.security.auth.ReqContext;
import org.apache.storm.utils.ObjectReader;
import org.apache.storm.utils.ServerUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes a submission to the validator that Nimbus had before, and then sets it up for reports, packing, growth and tuning. */
public final class Submissions {
    private static final Logger LOG = LoggerFactory.getLogger(Submissions.class);

    private final Map<String, Object> nimbusConf;
    private final boolean byResources;
    private final Optional<String> reportsAddress;
    private ITopologyValidator earlier;
    private Throwable failure;

    /** Never throws, because Nimbus would not start. */
    public Submissions(Map<String, Object> nimbusConf) {
        this.nimbusConf = nimbusConf;
        ShimSettings settings = new ShimSettings(nimbusConf);
        byResources = settings.byResources();
        reportsAddress = settings.reportsAddress();
        String name = settings.validatorOf().orElse(DefaultTopologyValidator.class.getName());
        try {
            earlier = Class.forName(name).asSubclass(ITopologyValidator.class).getConstructor().newInstance();
            earlier.prepare(nimbusConf);
        } catch (Throwable e) {
            LOG.error("Stormvane: the validator in stormvane.validator.of cannot be used, so submissions are refused", e);
            failure = e;
        }
    }

    /** Changes the conf, which holds only the keys that were submitted. */
    public void admit(String name, Map<String, Object> conf, StormTopology topology) throws InvalidTopologyException {
        if (failure != null) {
            // It may enforce the admin's policy, so nothing gets past without it.
            throw new InvalidTopologyException("The validator in stormvane.validator.of cannot be used: " + failure);
        }
        earlier.validate(name, conf, topology);
        reportsAddress.ifPresent(address -> ReportSecret.issue(conf, address));
        try {
            if (byResources) {
                size(conf, topology);
            }
        } catch (InvalidTopologyException | RuntimeException e) {
            LOG.warn("Stormvane: cannot estimate the workers of {}, so it gets Storm's default number of ackers", name, e);
        }
        try {
            new SpareTasks(nimbusConf, conf, topology).add(Presetter.latest(), byResources);
        } catch (RuntimeException | LinkageError e) {
            LOG.warn("Stormvane: cannot give {} spare tasks, so it has those that it was submitted with", name, e);
        }
        try {
            new Presetter(nimbusConf, conf).setUp(name, submitter(), topology);
        } catch (RuntimeException | LinkageError e) {
            LOG.warn("Stormvane: cannot set {} up for tuning, so it starts as it was submitted", name, e);
        }
    }

    /** The user that Nimbus will name as the owner. */
    private String submitter() {
        Principal principal = ReqContext.context().principal();
        String user = principal == null ? null : ClientAuthUtils.getPrincipalToLocalPlugin(nimbusConf).toLocal(principal);
        return Objects.requireNonNullElse(user, System.getProperty("user.name"));
    }

    private void size(Map<String, Object> conf, StormTopology topology) throws InvalidTopologyException {
        Map<String, Object> total = new HashMap<>(nimbusConf);
        total.putAll(conf);
        int workers = ServerUtils.getEstimatedWorkerCountForRasTopo(total, topology);
        int perWorker = ObjectReader.getInt(total.get(Config.TOPOLOGY_RAS_ACKER_EXECUTORS_PER_WORKER), 1);
        if (total.get(Config.TOPOLOGY_ACKER_EXECUTORS) == null) {
            conf.put(Config.TOPOLOGY_ACKER_EXECUTORS, workers * perWorker);
        } else {
            // As under the ResourceAwareScheduler, a given number of ackers decides how many each worker gets.
            int ackers = ObjectReader.getInt(total.get(Config.TOPOLOGY_ACKER_EXECUTORS));
            perWorker = workers == 0 ? 0 : (int) Math.ceil(ackers / (double) workers);
        }
        // Rounds read only the topology's own conf, so a value from storm.yaml has to be saved with it.
        conf.put(Config.TOPOLOGY_RAS_ACKER_EXECUTORS_PER_WORKER, perWorker);
        if (total.get(Config.TOPOLOGY_EVENTLOGGER_EXECUTORS) == null) {
            conf.put(Config.TOPOLOGY_EVENTLOGGER_EXECUTORS, workers);
        }
    }
}
