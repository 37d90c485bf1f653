package io.stormvane.internal;

import java.util.Optional;

/** Holds the record of what the admin ordered. Any method may block or throw. */
interface RecordStore {
    Reading read() throws Exception;

    /** The Nimbus that leads, as it names itself, unless that is this one. */
    default Optional<String> otherLeader() throws Exception {
        return Optional.empty();
    }

    default void close() {
    }

    /** The record at one moment. */
    final class Reading {
        /** Empty if nothing was ever written. */
        final String content;
        /** Null if this Nimbus did not lead. */
        final Writer writer;

        Reading(String content, Writer writer) {
            this.content = content;
            this.writer = writer;
        }
    }

    /** Replaces what was read. It fails if that has changed, or the leadership in which it was read has ended. */
    interface Writer {
        void write(String content) throws Exception;
    }

    /** For a shim that runs without ZooKeeper. */
    final class InMemory implements RecordStore {
        private volatile String stored = "";

        @Override
        public Reading read() {
            return new Reading(stored, content -> stored = content);
        }
    }
}
