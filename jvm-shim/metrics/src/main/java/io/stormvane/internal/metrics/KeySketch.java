package io.stormvane.internal.metrics;

import io.stormvane.internal.metrics.wire.Keys;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The commonest keys of one input of one task, by the Space-Saving method: a new key takes the slot of the rarest.
 * A key's hash stays in here, as that of a number or a short text gives the key away. Reports name it by a serial number.
 */
final class KeySketch {
    /** A key with more than one part in so many of the task's recent tuples keeps its slot. */
    static final int SLOTS = 32;
    /** Without fading, keys that were once hot would keep their slots from the hot keys of today. */
    private static final int SAMPLES_PER_HALVING = 1024;

    private final int[] hashes = new int[SLOTS];
    private final int[] partners = new int[SLOTS];
    /** What decides who loses a slot. A new key inherits it, so it is too high to report. */
    private final int[] ranks = new int[SLOTS];
    /** Zero in an empty slot. */
    private final long[] serials = new long[SLOTS];
    private final long[] counts = new long[SLOTS];
    private long lastSerial;
    private long tuples;
    private long samples;

    /** The sample stands for so many tuples. The partner is the other task that gets the key, or zero. */
    synchronized void add(int hash, int partner, int weight) {
        int slot = slotOf(hash);
        partners[slot] = partner;
        ranks[slot]++;
        counts[slot] += weight;
        tuples += weight;
        if (++samples % SAMPLES_PER_HALVING == 0) {
            for (int i = 0; i < SLOTS; i++) {
                ranks[i] /= 2;
            }
        }
    }

    private int slotOf(int hash) {
        int rarest = 0;
        for (int i = 0; i < SLOTS; i++) {
            if (hashes[i] == hash && serials[i] != 0) {
                return i;
            }
            if (ranks[i] < ranks[rarest]) {
                rarest = i;
            }
        }
        hashes[rarest] = hash;
        serials[rarest] = ++lastSerial;
        counts[rarest] = 0;
        return rarest;
    }

    Keys read() {
        Keys keys = new Keys();
        long[] serialsNow;
        long[] countsNow;
        int[] partnersNow;
        // The executor may be waiting, so the lock is held only to copy.
        synchronized (this) {
            keys.setTuples(tuples).setSamples(samples);
            serialsNow = serials.clone();
            countsNow = counts.clone();
            partnersNow = partners.clone();
        }
        SortedMap<Long, Long> countOf = new TreeMap<>();
        SortedMap<Long, Long> partnerOf = new TreeMap<>();
        for (int i = 0; i < SLOTS; i++) {
            if (serialsNow[i] != 0) {
                countOf.put(serialsNow[i], countsNow[i]);
            }
            if (partnersNow[i] != 0) {
                partnerOf.put(serialsNow[i], (long) partnersNow[i]);
            }
        }
        return keys.setCounts(Packed.of(countOf)).setPartners(Packed.of(partnerOf));
    }
}
