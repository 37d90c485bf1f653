package io.stormvane.internal.runtime.pressure;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.utils.Utils;

/** The tasks next to a component in its graph. */
final class Neighbours {
    /** Those whose signals count. One that also feeds this component is left out, or the two would slow each other to a halt. */
    final Set<Integer> downstream;
    final boolean fedFromElsewhere;
    final boolean feedsElsewhere;

    Neighbours(TopologyContext context) {
        String own = context.getThisComponentId();
        Set<Integer> local = new HashSet<>(context.getThisWorkerTasks());
        downstream = targets(context, own).stream().filter(target -> !reaches(context, target, own))
            .flatMap(target -> context.getComponentTasks(target).stream()).collect(Collectors.toSet());
        feedsElsewhere = !local.containsAll(downstream);
        fedFromElsewhere = context.getThisSources().keySet().stream().map(GlobalStreamId::get_componentId)
            .anyMatch(source -> !Utils.isSystemId(source) && !local.containsAll(context.getComponentTasks(source)));
    }

    private static Set<String> targets(TopologyContext context, String component) {
        return context.getTargets(component).values().stream().flatMap(byComponent -> byComponent.keySet().stream())
            .filter(target -> !Utils.isSystemId(target)).collect(Collectors.toSet());
    }

    private static boolean reaches(TopologyContext context, String from, String to) {
        Set<String> seen = new HashSet<>(Set.of(from));
        for (Deque<String> next = new ArrayDeque<>(seen); !next.isEmpty() && !seen.contains(to);) {
            targets(context, next.pop()).stream().filter(seen::add).forEach(next::add);
        }
        return seen.contains(to);
    }
}
