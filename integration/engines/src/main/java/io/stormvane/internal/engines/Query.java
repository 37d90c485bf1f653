package io.stormvane.internal.engines;

/** What every engine is asked: to count each key of a topic in tumbling windows of event time. */
final class Query {
    /** How often an engine that has the choice saves its place in the topic. */
    static final int CHECKPOINT_MILLIS = 10_000;
    static final int ARGUMENTS = 5;

    final String broker;
    final String topic;
    final int windowMillis;
    /** The topic's partitions, and the threads that count. */
    final int parallelism;
    final String checkpointFolder;

    Query(String[] args) {
        broker = args[0];
        topic = args[1];
        windowMillis = Integer.parseInt(args[2]);
        parallelism = Integer.parseInt(args[3]);
        checkpointFolder = args[4];
    }
}
