package io.stormvane.internal;

import java.util.Optional;

/** Holds the record of what the admin ordered. Any method may block or throw. */
interface RecordStore {
    /** Empty if nothing was ever written. */
    String read();

    void write(String content);

    /** The leading Nimbus, as HOST:PORT. */
    default Optional<String> leader() {
        return Optional.empty();
    }

    default void close() {
    }

    /** For a shim that runs without ZooKeeper. */
    final class InMemory implements RecordStore {
        private volatile String stored = "";

        @Override
        public String read() {
            return stored;
        }

        @Override
        public void write(String content) {
            stored = content;
        }
    }
}
