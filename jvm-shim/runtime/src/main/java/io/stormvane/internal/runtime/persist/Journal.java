package io.stormvane.internal.runtime.persist;

import io.stormvane.internal.runtime.ErrorReporter;
import io.stormvane.internal.runtime.LoopThread;
import io.stormvane.internal.runtime.Require;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.storm.serialization.KryoValuesDeserializer;
import org.apache.storm.serialization.KryoValuesSerializer;
import org.apache.storm.task.TopologyContext;
import org.slf4j.LoggerFactory;

/** Keeps a copy of the backlog in Memcached. While that is away, results are safe only once they are stored. */
final class Journal extends LoopThread {
    private static final int MOST_AT_ONCE = 500;
    private static final long CHECK_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final String id = Long.toHexString(new SecureRandom().nextLong());
    private final JournalSettings settings;
    private final String bolt;
    private final long submittedSecs;
    private final Backlog backlog;
    private final KryoValuesSerializer serializer;
    private final Adopter adopter;
    private final Losses losses;
    private final ErrorReporter errors;
    private final Consumer<List<Result>> safe;
    private JournalKeys keys;
    private boolean enrolled;
    /** The range that Memcached was last told. */
    private long first;
    private long end;
    private long checkNanos = System.nanoTime();

    Journal(JournalSettings settings, Map<String, Object> conf, TopologyContext context, Backlog backlog,
        Losses losses, ErrorReporter errors, Consumer<List<Result>> safe) {
        super("journal");
        this.settings = settings;
        this.backlog = backlog;
        this.losses = losses;
        this.errors = errors;
        this.safe = safe;
        bolt = Require.qualified(settings.name, context.getThisComponentId());
        // A topology's id ends with the time of its submission.
        String time = context.getStormId().substring(context.getStormId().lastIndexOf('-') + 1);
        submittedSecs = time.matches("\\d{10}") ? Long.parseLong(time) : Long.MAX_VALUE;
        serializer = new KryoValuesSerializer(conf);
        adopter = new Adopter(backlog, new KryoValuesDeserializer(conf), losses);
    }

    @Override
    protected void step() throws IOException, InterruptedException {
        if (keys == null) {
            keys = new JournalKeys(Memcached.connect(settings.host, settings.port), bolt);
            checkNanos = System.nanoTime();
        }
        if (System.nanoTime() - checkNanos >= 0) {
            checkNanos = System.nanoTime() + CHECK_NANOS;
            check();
        }
        adopter.adoptSome(keys, this::keepAll);
        keep(backlog.awaitFrom(end, MOST_AT_ONCE));
    }

    private void check() throws IOException {
        keys.cache.store("set", keys.leaseKey(id), JournalKeys.LEASE_SECS, "", null);
        Set<String> queues = keys.queues();
        if (queues != null && queues.remove(id)) {
            keys.setRange(id, first, end);
            adopter.look(keys, queues);
            return;
        }
        // Whoever finds the index gone speaks for all.
        // If only this queue is missing, it was adopted during a long pause.
        boolean forgotten = queues == null && (enrolled || mayHaveForgotten());
        first = backlog.first();
        end = first;
        keys.setRange(id, first, end);
        keys.register(id);
        enrolled = true;
        if (forgotten) {
            losses.suspect("Memcached was restarted or emptied. Living workers write their queues again, but one that ended lately cannot");
        }
    }

    private boolean mayHaveForgotten() throws IOException {
        Map<String, Long> figures = keys.cache.statistics();
        long startedSecs = figures.getOrDefault("time", 0L) - figures.getOrDefault("uptime", 0L);
        return startedSecs > submittedSecs || figures.getOrDefault("evictions", 0L) + figures.getOrDefault("cmd_flush", 0L) > 0;
    }

    private boolean keepAll() throws IOException {
        boolean all = true;
        for (long until = backlog.first() + backlog.size(); all && Math.max(end, backlog.first()) < until;) {
            all = keep(backlog.from(end, MOST_AT_ONCE));
        }
        return all;
    }

    /** A result is safe once the range covers it. One that Memcached refuses waits for the store. */
    private boolean keep(List<Result> results) throws IOException {
        List<Result> sent = new ArrayList<>();
        for (Result result : results) {
            try {
                keys.cache.send("set", keys.resultKey(id, result.number), JournalKeys.KEEP_SECS,
                    serializer.serialize(result.values), null);
                sent.add(result);
            } catch (RuntimeException e) {
                errors.report("a result cannot be serialized for Memcached, and waits for the store", e);
            }
        }
        List<Result> kept = new ArrayList<>();
        for (Result result : sent) {
            if (keys.cache.stored()) {
                kept.add(result);
            }
        }
        long nextEnd = results.isEmpty() ? end : results.get(results.size() - 1).number + 1;
        long nextFirst = Math.min(backlog.first(), nextEnd);
        if (nextFirst != first || nextEnd != end) {
            if (!keys.setRange(id, nextFirst, nextEnd)) {
                throw new IOException("Memcached has no memory left");
            }
            keys.deleteResults(id, first, Math.min(nextFirst, end));
            for (int i = 0; i < kept.size() && kept.get(i).number < nextFirst; i++) {
                keys.cache.delete(keys.resultKey(id, kept.get(i).number));
            }
            first = nextFirst;
            end = nextEnd;
            safe.accept(kept);
        }
        return kept.size() == results.size();
    }

    @Override
    protected void failed(Exception cause) {
        errors.report("acks wait for the store, because Memcached at " + settings.host + ":" + settings.port
            + " cannot be used", cause);
        try {
            disconnect();
        } catch (IOException e) {
            LoggerFactory.getLogger(Journal.class).debug("Stormvane: the connection was broken already", e);
        }
    }

    @Override
    protected void finish() throws IOException {
        if (keys != null) {
            keep(List.of());
            if (first == end) {
                keys.unregister(id);
            }
            keys.cache.delete(keys.leaseKey(id));
        }
        disconnect();
    }

    private void disconnect() throws IOException {
        JournalKeys old = keys;
        keys = null;
        if (old != null) {
            old.cache.close();
        }
    }
}
