package io.stormvane.internal.runtime.persist;

import io.stormvane.internal.runtime.Helper;
import io.stormvane.internal.runtime.Require;
import io.stormvane.internal.runtime.Trouble;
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
final class Journal extends Helper {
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
    private final Trouble trouble;
    private final Consumer<List<Result>> safe;
    private Shelf shelf;
    private boolean enrolled;
    /** The range that Memcached was last told. */
    private long first;
    private long end;
    private long checkNanos = System.nanoTime();

    Journal(JournalSettings settings, Map<String, Object> conf, TopologyContext context, Backlog backlog, Losses losses, Trouble trouble,
            Consumer<List<Result>> safe) {
        super("journal");
        this.settings = settings;
        this.backlog = backlog;
        this.losses = losses;
        this.trouble = trouble;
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
        if (shelf == null) {
            shelf = new Shelf(Memcached.connect(settings.host, settings.port), bolt);
            checkNanos = System.nanoTime();
        }
        if (System.nanoTime() - checkNanos >= 0) {
            checkNanos = System.nanoTime() + CHECK_NANOS;
            check();
        }
        adopter.adoptSome(shelf, this::keepAll);
        keep(backlog.awaitFrom(end, MOST_AT_ONCE));
    }

    private void check() throws IOException {
        shelf.cache.store("set", shelf.leaseKey(id), Shelf.LEASE_SECS, "", null);
        Set<String> queues = shelf.queues();
        if (queues != null && queues.remove(id)) {
            shelf.setRange(id, first, end);
            adopter.look(shelf, queues);
            return;
        }
        // Whoever finds the roster gone speaks for all. If only this queue is missing, it was adopted during a long pause.
        boolean forgotten = queues == null && (enrolled || mayHaveForgotten());
        first = backlog.first();
        end = first;
        shelf.setRange(id, first, end);
        shelf.enrol(id);
        enrolled = true;
        if (forgotten) {
            losses.suspect("Memcached was restarted or emptied. Living workers write their queues again, but one that ended lately cannot");
        }
    }

    private boolean mayHaveForgotten() throws IOException {
        Map<String, Long> figures = shelf.cache.statistics();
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
                shelf.cache.send("set", shelf.resultKey(id, result.number), Shelf.KEEP_SECS, serializer.serialize(result.values), null);
                sent.add(result);
            } catch (RuntimeException e) {
                trouble.report("a result cannot be serialized for Memcached, and waits for the store", e);
            }
        }
        List<Result> kept = new ArrayList<>();
        for (Result result : sent) {
            if (shelf.cache.stored()) {
                kept.add(result);
            }
        }
        long nextEnd = results.isEmpty() ? end : results.get(results.size() - 1).number + 1;
        long nextFirst = Math.min(backlog.first(), nextEnd);
        if (nextFirst != first || nextEnd != end) {
            if (!shelf.setRange(id, nextFirst, nextEnd)) {
                throw new IOException("Memcached has no memory left");
            }
            shelf.deleteResults(id, first, Math.min(nextFirst, end));
            for (int i = 0; i < kept.size() && kept.get(i).number < nextFirst; i++) {
                shelf.cache.delete(shelf.resultKey(id, kept.get(i).number));
            }
            first = nextFirst;
            end = nextEnd;
            safe.accept(kept);
        }
        return kept.size() == results.size();
    }

    @Override
    protected void failed(Exception cause) {
        trouble.report("acks wait for the store, because Memcached at " + settings.host + ":" + settings.port + " cannot be used", cause);
        try {
            disconnect();
        } catch (IOException e) {
            LoggerFactory.getLogger(Journal.class).debug("Stormvane: the connection was broken already", e);
        }
    }

    @Override
    protected void finish() throws IOException {
        if (shelf != null) {
            keep(List.of());
            if (first == end) {
                shelf.strikeOff(id);
            }
            shelf.cache.delete(shelf.leaseKey(id));
        }
        disconnect();
    }

    private void disconnect() throws IOException {
        Shelf old = shelf;
        shelf = null;
        if (old != null) {
            old.cache.close();
        }
    }
}
