package io.stormvane.internal.lab;

import java.util.Map;
import org.apache.storm.task.ShellBolt;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.tuple.Fields;

/** Has work.py pass each number on. */
final class PythonBolt extends ShellBolt implements IRichBolt {
    private static final long serialVersionUID = 1L;

    PythonBolt(int cpuMicros, int blockedMillis) {
        super("python3", "work.py", String.valueOf(cpuMicros), String.valueOf(1000 * blockedMillis));
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        declarer.declare(new Fields("number"));
    }

    @Override
    public Map<String, Object> getComponentConfiguration() {
        return null;
    }
}
