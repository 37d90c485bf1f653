package io.stormvane.internal;

import io.stormvane.internal.wire.Note;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;

/** What the shim did on its own, kept until the optimizer can add it to {@code stormvane explain}. */
final class Notes {
    private static final int KEPT = 1000;

    private final List<Note> unsent = new ArrayList<>();

    synchronized void add(String topologyId, String text) {
        if (unsent.size() == KEPT) {
            unsent.remove(0);
        }
        unsent.add(new Note(topologyId, System.currentTimeMillis(), text));
    }

    synchronized List<Note> unsent() {
        return List.copyOf(unsent);
    }

    synchronized void sent(List<Note> notes) {
        unsent.removeAll(new HashSet<>(notes));
    }
}
