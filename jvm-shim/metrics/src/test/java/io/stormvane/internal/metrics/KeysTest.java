package io.stormvane.internal.metrics;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.stormvane.internal.metrics.wire.Keys;
import io.stormvane.internal.metrics.wire.Report;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.storm.generated.Bolt;
import org.apache.storm.generated.ComponentCommon;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.generated.Grouping;
import org.apache.storm.generated.NullStruct;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.grouping.PartialKeyGrouping;
import org.apache.storm.grouping.ShuffleGrouping;
import org.apache.storm.metrics2.StormMetricRegistry;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.TupleImpl;
import org.apache.storm.utils.Utils;
import org.apache.thrift.TException;
import org.apache.thrift.TSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A worker that has task 2 of "count", whose others are 3 to 9. Task 1 of "read" sends it the fields a and b. */
class KeysTest {
    private static final GlobalStreamId INPUT = new GlobalStreamId("read", "default");
    private static final List<Integer> TASKS = List.of(2, 3, 4, 5, 6, 7, 8, 9);
    private static final Grouping BY_A = Grouping.fields(List.of("a"));

    private TopologyContext context;
    private WorkerProbe worker;
    private TaskProbe probe;

    private void attach(Map<GlobalStreamId, Grouping> inputs) {
        Map<String, Object> conf = Utils.readDefaultConfig();
        Map<Integer, String> components = new HashMap<>(Map.of(1, "read"));
        TASKS.forEach(task -> components.put(task, "count"));
        Fields fields = new Fields("a", "b");
        Map<String, Bolt> bolts = Map.of("count", new Bolt(null, new ComponentCommon(inputs, Map.of())));
        context = new TopologyContext(new StormTopology(Map.of(), bolts, Map.of()), conf, components, Map.of("count", TASKS),
            Map.of("read", Map.of("default", fields, "other", fields)), Map.of(), "keys-1", "", "", 2, 6700, List.of(2), Map.of(), Map.of(),
            new HashMap<>(), Map.of(), new AtomicBoolean(), new StormMetricRegistry());
        probe = WorkerProbe.attach(conf, context, complete -> worker = complete);
    }

    @AfterEach
    void close() {
        if (probe != null) {
            probe.close();
        }
    }

    private void take(String stream, Object a, Object b) {
        probe.executed(new TupleImpl(context, Arrays.asList(a, b), "read", 1, stream), null);
    }

    private Report report() {
        return worker.report("host", new NodeProbe(Path.of("/nowhere"), true));
    }

    private Keys keys() {
        assertEquals(1, report().getKeysSize());
        return report().getKeys().get(0);
    }

    private static Map<Long, Long> unpack(byte[] packed) {
        Map<Long, Long> counts = new TreeMap<>();
        ByteBuffer bytes = ByteBuffer.wrap(packed);
        for (long serial = 0; bytes.hasRemaining();) {
            serial += number(bytes);
            counts.put(serial, number(bytes));
        }
        return counts;
    }

    private static long number(ByteBuffer bytes) {
        byte low = bytes.get();
        return low >= 0 ? low : low & 0x7f | number(bytes) << 7;
    }

    private static Grouping custom(Object grouping) {
        return Grouping.custom_serialized(Utils.javaSerialize(grouping));
    }

    @Test
    void aKeyThatComesInACycleHasItsTrueShareOfASparseSample() {
        attach(Map.of(INPUT, BY_A));
        int tuples = 4_000_000;
        for (int i = 0; i < tuples; i++) {
            take("default", i % 4 == 0 ? -1 : i, null);
        }
        Keys keys = keys();
        Map<Long, Long> counts = unpack(keys.getCounts());
        assertEquals(0.25, (double) Collections.max(counts.values()) / keys.getTuples(), 0.025);
        assertEquals(tuples, keys.getTuples(), 0.05 * tuples);
        assertEquals(KeySketch.SLOTS, counts.size());
        assertTrue(keys.getSamples() < tuples / 20, "it took " + keys.getSamples());
    }

    @Test
    void keysOfSeveralFieldsAreToldApartAsStormDoesAndOtherStreamsAreLeftOut() {
        attach(Map.of(INPUT, Grouping.fields(List.of("a", "b")), new GlobalStreamId("read", "other"), Grouping.shuffle(new NullStruct())));
        for (int i = 0; i < 3; i++) {
            take("default", new byte[] {1, 2}, null);
            take("default", new byte[] {1, 2}, new String[] {"x"});
            take("other", i, i);
        }
        take("default", null, null);
        assertEquals(Map.of(1L, 3L, 2L, 3L, 3L, 1L), unpack(keys().getCounts()));
    }

    @Test
    void aReportHasNoKeyAndNoHashAndIsTheSameForOtherKeys() throws TException {
        List<Keys> sketches = new ArrayList<>();
        List<List<Object>> runs = List.of(List.of("alice@example.org", 0x5eed1e55, 0x7ea51e5L), List.of("robert", 0x600dcafe, 77e7));
        for (List<Object> keys : runs) {
            attach(Map.of(INPUT, BY_A));
            IntStream.range(0, 100).forEach(i -> take("default", keys.get(i % 3), null));
            String bytes = new String(new TSerializer().serialize(report()), StandardCharsets.ISO_8859_1);
            for (Object key : keys) {
                assertFalse(bytes.contains(key.toString()));
                for (int hash : new int[] {key.hashCode(), List.of(key).hashCode()}) {
                    assertFalse(bytes.contains(new String(ByteBuffer.allocate(4).putInt(hash).array(), StandardCharsets.ISO_8859_1)));
                }
            }
            sketches.add(keys());
            probe.close();
        }
        assertEquals(100, sketches.get(0).getTuples());
        assertEquals(sketches.get(0), sketches.get(1));
    }

    @Test
    void aHashThatThrowsEndsTheSketchAndNothingElse() {
        attach(Map.of(INPUT, BY_A));
        take("default", Collections.singletonList(new Unhashable()), null);
        take("default", "fine", null);
        assertEquals(List.of(), report().getKeys());
        assertEquals(2, report().getExecutors().get(0).getExecuted());
    }

    private static final class Unhashable {
        @Override
        public int hashCode() {
            throw new StackOverflowError();
        }

        @Override
        public boolean equals(Object other) {
            return other == this;
        }
    }

    @Test
    void aPartialKeyNamesTheOtherTaskThatStormSendsItTo() {
        for (Fields fields : Arrays.asList(new Fields("a"), null)) {
            attach(Map.of(INPUT, custom(new PartialKeyGrouping(fields))));
            Map<Long, Long> partners = new TreeMap<>();
            for (int key = 0; partners.size() < 10; key++) {
                PartialKeyGrouping storms = new PartialKeyGrouping(fields);
                storms.prepare(context, INPUT, TASKS);
                List<Object> values = List.of("key" + key, 0);
                Set<Integer> both = new TreeSet<>(storms.chooseTasks(1, values));
                both.addAll(storms.chooseTasks(1, values));
                if (both.remove(2)) {
                    take("default", values.get(0), key);
                    partners.put(partners.size() + 1L, (long) both.iterator().next());
                }
            }
            assertTrue(keys().isPartial());
            assertEquals(partners, unpack(keys().getPartners()));
            probe.close();
        }
    }

    @Test
    void otherGroupingsHaveNoSketchAndAWorkerOnlySoMany() {
        attach(Map.of(INPUT, Grouping.fields(List.of()), new GlobalStreamId("read", "other"), custom(new ShuffleGrouping())));
        assertEquals(List.of(), report().getKeys());
        probe.close();
        Map<GlobalStreamId, Grouping> many = new HashMap<>();
        IntStream.range(0, 2 * KeySketches.MOST).forEach(i -> many.put(new GlobalStreamId("read", "s" + i), BY_A));
        attach(many);
        assertEquals(KeySketches.MOST, report().getKeysSize());
    }

    @Test
    void aNewHotKeyGetsASlotHoweverLongOthersWereHot() {
        KeySketch sketch = new KeySketch();
        IntStream.range(0, 1_000_000).forEach(i -> sketch.add(i % KeySketch.SLOTS, 0, 1));
        IntStream.range(0, 2000).forEach(i -> sketch.add(i % 5 == 0 ? -1 : 100 + i, 0, 1));
        long newest = unpack(sketch.read().getCounts()).entrySet().stream().filter(count -> count.getKey() > KeySketch.SLOTS)
            .mapToLong(Map.Entry::getValue).max().orElseThrow();
        assertEquals(400, newest, 20);
    }

    @Test
    void thePaceFollowsTheRateBothWays() {
        AtomicLong nanos = new AtomicLong();
        KeyPace pace = new KeyPace(nanos::get);
        int period = 1;
        for (int[] rateAndPeriod : new int[][] {{50_000, 50}, {10_000_000, 256}, {100, 1}}) {
            for (int i = 0; i < 1000; i++) {
                nanos.addAndGet(period * 1_000_000_000L / rateAndPeriod[0]);
                period = pace.next(period);
            }
            assertEquals(rateAndPeriod[1], period, 0.03 * period);
        }
    }
}
