package io.stormvane.internal.runtime.replay;

import io.stormvane.internal.runtime.Require;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.slf4j.LoggerFactory;

/** One spout's two topics. They go by nothing that a replacement of the topology changes. */
final class Topics {
    final String replay;
    final String dead;

    private final ReplaySettings settings;
    private final int partitions;
    private boolean ensured;

    Topics(ReplaySettings settings, String spout, int partitions) {
        this.settings = settings;
        this.partitions = partitions;
        replay = Require.qualified(settings.name, spout) + ".replay";
        dead = Require.qualified(settings.name, spout) + ".dead";
    }

    /** Makes those that are missing. Where that is not allowed, the admin may have made them. */
    synchronized void ensure() throws ExecutionException, InterruptedException {
        if (ensured) {
            return;
        }
        Map<String, String> quick = Map.of("default.api.timeout.ms", "10000", "request.timeout.ms", "10000");
        try (Admin admin = Admin.create(settings.forClient(Map.of(), quick))) {
            for (String name : List.of(replay, dead)) {
                try {
                    admin.createTopics(List.of(new NewTopic(name, Optional.of(partitions), Optional.empty()))).all().get();
                } catch (ExecutionException e) {
                    if (e.getCause() instanceof RetriableException) {
                        throw e;
                    } else if (!(e.getCause() instanceof TopicExistsException)) {
                        LoggerFactory.getLogger(Topics.class).warn("Stormvane: the topic {} was not made: {}", name, e.getMessage());
                    }
                }
            }
        }
        ensured = true;
    }
}
