package io.stormvane.internal;

import com.codahale.metrics.Meter;
import com.codahale.metrics.Timer;
import io.stormvane.internal.wire.Plan;
import io.stormvane.internal.wire.Round;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.storm.metric.StormMetricsRegistry;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.Topologies;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a round from end to end: ask the optimizer, check its plan, apply it, or fall back. */
public final class Shim {
    private static final Logger LOG = LoggerFactory.getLogger(Shim.class);

    /** The rest of the timeout is kept for applying the plan or running the fallback. */
    private static final double SHARE_FOR_OPTIMIZER = 0.8;

    /** Of the timeout, for each thing that a round reads before it asks the optimizer. */
    private static final double SHARE_FOR_READING = 0.25;

    private final PreviousRound previous = new PreviousRound();
    private final Notes notes = new Notes();
    private final Standby standby = new Standby();
    private final NimbusRelay relay = new NimbusRelay();
    private final ScheduledExecutorService ticker = Daemons.executor("stormvane-ticker");
    // Each field works as it stands, so that rounds go on even if prepare fails half way.
    private volatile ShimSettings settings = new ShimSettings(Map.of());
    private volatile Timer roundTime = new Timer();
    private volatile Meter fallbacks = new Meter();
    private volatile BridgeClient optimizer;
    private volatile ShadowedScheduler shadowed;
    private volatile Guarantees guarantees = Guarantees.NONE;
    private volatile RecordKeeper record = new RecordKeeper(new RecordStore.InMemory(), () -> 0);
    private volatile NimbusAddress address = NimbusAddress.NONE;
    private volatile boolean relays;
    private String lastFailure;

    /** Starts the optimizer without waiting for it. */
    public void prepare(Map<String, Object> conf, StormMetricsRegistry registry) {
        settings = new ShimSettings(conf);
        settings.problems().forEach(problem -> LOG.warn("Stormvane: {}", problem));
        RecordStore store = settings.keepsRecord() && settings.shadowOf().isEmpty() ? new ZooKeeperStore(conf) : new RecordStore.InMemory();
        Elections elections = new Elections(registry);
        ticker.scheduleWithFixedDelay(elections::count, 0, Elections.TICK_MILLIS, TimeUnit.MILLISECONDS);
        record = new RecordKeeper(store, elections::count);
        // Without a record, an action that is under way would be forgotten with the optimizer.
        address = settings.keepsRecord() ? NimbusAddress.of(conf) : NimbusAddress.NONE;
        settings.shadowOf().or(settings::placementBy).ifPresent(name -> shadowed = new ShadowedScheduler(name, conf, registry));
        OptimizerSource source = settings.optimizerAddress().isPresent() ? new SeparateOptimizer(settings) : ChildOptimizer.start(settings);
        optimizer = new BridgeClient(source, notes);
        guarantees = settings.byResources() ? Guarantees.start(conf) : Guarantees.NONE;
        standby.start(store, elections::count, optimizer);
        roundTime = registry.registerTimer("stormvane:round-time");
        fallbacks = registry.registerMeter("stormvane:num-fallbacks");
        SignIn signIn = new SignIn(conf);
        relays = signIn.isNeeded() && settings.keepsRecord();
        if (relays) {
            relay.start(source, address, signIn);
        }
    }

    /** Runs one round. */
    public synchronized void schedule(Topologies topologies, Cluster cluster) {
        long began = System.nanoTime();
        // A stray interrupt would end each of the round's waits at once.
        Thread.interrupted();
        Deadline deadline = forOptimizer();
        RoundState state = previous.begin(topologies, cluster);
        try {
            if (shadowed == null) {
                decide(state, deadline);
            } else {
                letTheOtherPlace(state);
            }
            lastFailure = null;
        } catch (NoPlanException e) {
            fallBack(state, e.getMessage(), e.getCause());
        } catch (Throwable e) {
            fallBack(state, "the shim failed with " + e, e);
        } finally {
            previous.end(state);
            roundTime.update(System.nanoTime() - began, TimeUnit.NANOSECONDS);
        }
    }

    private void decide(RoundState state, Deadline deadline) throws NoPlanException {
        previous.undoRounding(state);
        String content = record.read(forReading());
        record.unblacklistExcused(state.cluster());
        Plan plan = optimizer.ask(encode(state).setRecord(content).setRecordStale(record.isStale()), deadline);
        CheckedPlan.check(plan, state).apply();
        keep(plan);
    }

    /** Takes from a plan all but its decisions. */
    private void keep(Plan plan) {
        Presetter.follow(plan.getPresets());
        if (plan.isSetRecord()) {
            record.replace(plan.getRecord(), () -> optimizer.confirm(plan.getRecord(), settings.timeoutMillis()));
        }
    }

    private Deadline forOptimizer() {
        return Deadline.in((long) (settings.timeoutMillis() * SHARE_FOR_OPTIMIZER));
    }

    private Deadline forReading() {
        return Deadline.in((long) (settings.timeoutMillis() * SHARE_FOR_READING));
    }

    private void letTheOtherPlace(RoundState state) throws NoPlanException {
        Round round = null;
        try {
            round = encode(state);
        } catch (NoPlanException | RuntimeException e) {
            LOG.warn("Stormvane: cannot record this round", e);
        }
        shadowed.schedule(state);
        if (round == null) {
            return;
        }
        round.setShadow(RoundEncoder.shadow(shadowed.className(), state).setPlacesOnly(settings.placementBy().isPresent()));
        if (round.getShadow().isPlacesOnly()) {
            consult(round);
        } else {
            optimizer.tell(round, settings.timeoutMillis());
        }
    }

    /** The workers are placed already, so a failure here needs no fallback. */
    private void consult(Round round) {
        Deadline deadline = forOptimizer();
        try {
            keep(optimizer.ask(round.setRecord(record.read(forReading())).setRecordStale(record.isStale()), deadline));
        } catch (NoPlanException | RuntimeException e) {
            optimizer.warn(List.of("nothing is measured, resized or tuned in this round, because " + e.getMessage()));
        }
    }

    private Round encode(RoundState state) throws NoPlanException {
        return new RoundEncoder(settings, state).encode().setFallbacks(fallbacks.getCount()).setGuarantees(guarantees.encode(forReading()))
            .setNimbus(address.hostAndPort().orElse(null)).setRelays(relays)
            .setNimbusUser(relays ? null : System.getProperty("user.name"));
    }

    private void fallBack(RoundState state, String cause, Throwable detail) {
        fallbacks.mark();
        if (!Objects.equals(cause, lastFailure)) {
            LOG.warn("Stormvane: using the fallback, because {}", cause, detail);
            lastFailure = cause;
        }
        Predicate<String> closed = shadowed == null ? record.closedHosts() : host -> false;
        new Fallback(state, notes, cause, new FirstFit.Terms(settings.byResources(), closed)).run();
    }

    /** What Nimbus shows as each owner's guarantees. */
    public Map<String, Map<String, Double>> config() {
        return shadowed == null ? guarantees.byOwner() : shadowed.config();
    }

    /** Ends the optimizer without waiting for it. */
    public void cleanup() {
        standby.close();
        relay.close();
        ticker.shutdown();
        guarantees.close();
        record.close();
        if (optimizer != null) {
            optimizer.close();
        }
        if (shadowed != null) {
            shadowed.cleanup();
        }
    }
}
