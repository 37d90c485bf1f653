package io.stormvane.internal.lab;

import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.storm.hooks.BaseTaskHook;
import org.apache.storm.hooks.ITaskHook;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.utils.Utils;

/**
 * Takes all hooks out of a running worker while the file in lab.hooks.off exists, so that one and the same JVM
 * can be measured with and without them. Name it last in topology.auto.task.hooks. It takes itself out for good.
 */
public final class HookSwitch extends BaseTaskHook {
    private static final long POLL_MILLIS = 20;
    private static final Map<TopologyContext, List<ITaskHook>> HOOKS = new ConcurrentHashMap<>();

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context) {
        if (HOOKS.isEmpty()) {
            Thread thread = new Thread(() -> follow(Path.of(conf.get("lab.hooks.off").toString())), "lab-hook-switch");
            thread.setDaemon(true);
            thread.start();
        }
        HOOKS.put(context, new ArrayList<>(context.getHooks()));
    }

    private static void follow(Path off) {
        try {
            Field field = TopologyContext.class.getDeclaredField("hooks");
            field.setAccessible(true);
            for (boolean wasOff = false; true; Utils.sleep(POLL_MILLIS)) {
                if (wasOff != Files.exists(off)) {
                    wasOff = !wasOff;
                    for (Map.Entry<TopologyContext, List<ITaskHook>> task : HOOKS.entrySet()) {
                        field.set(task.getKey(), wasOff ? new ArrayList<ITaskHook>() : task.getValue());
                    }
                }
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("this Storm keeps its hooks elsewhere", e);
        }
    }
}
