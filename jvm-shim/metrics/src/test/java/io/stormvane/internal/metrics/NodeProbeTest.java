package io.stormvane.internal.metrics;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.stormvane.internal.metrics.wire.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeProbeTest {
    private final Map<String, String> files = new HashMap<>();
    @TempDir
    private Path root;

    private void write(String path, String content) throws IOException {
        files.put(path, content);
        Files.createDirectories(root.resolve(path).getParent());
        Files.writeString(root.resolve(path), content);
    }

    @BeforeEach
    void machine() throws IOException {
        write("proc/stat", "cpu  9 9 9 9\ncpu0 10 0 5 900 7 0 0 0\ncpu1 20 0 5 900 7 1 1 1\ncpu2 1000 0 0 0\ncpu3 1 0 0 0\nintr 5\n");
        write("proc/self/status", "Name:\tjava\nCpus_allowed_list:\t0-1,3\n");
        write("proc/meminfo", "MemTotal:  8000 kB\nMemFree: 1 kB\nMemAvailable:  6000 kB\n");
        write("proc/net/dev", "Inter-| Receive\n face |bytes\n lo: 999 0 0 0 0 0 0 0 999\nbond0:300 0 0 0 0 0 0 0 400\n"
            + "eth0: 150 0 0 0 0 0 0 0 200\n");
    }

    @Test
    void energySumsPackagesAndMemoryAcrossAWrapAndOnlyForAWholeMachine() throws IOException {
        NodeProbe probe = new NodeProbe(root, true);
        assertFalse(probe.read().isSetEnergyMicrojoules());
        Map<String, String> zones = Map.of("intel-rapl:0", "package-0", "intel-rapl:0:0", "core", "intel-rapl:0:1", "dram",
            "intel-rapl:1", "psys", "intel-rapl-mmio:0", "package-0");
        for (Map.Entry<String, String> zone : zones.entrySet()) {
            write("sys/class/powercap/" + zone.getKey() + "/name", zone.getValue() + "\n");
            write("sys/class/powercap/" + zone.getKey() + "/max_energy_range_uj", "1000\n");
            write("sys/class/powercap/" + zone.getKey() + "/energy_uj", "900\n");
        }
        assertEquals(0, probe.read().getEnergyMicrojoules());
        for (String zone : zones.keySet()) {
            write("sys/class/powercap/" + zone + "/energy_uj", "50\n");
        }
        assertEquals(300, probe.read().getEnergyMicrojoules());
        container();
        assertFalse(probe.read().isSetEnergyMicrojoules());
    }

    @Test
    void linkSpeedIsThatOfTheBusiestInterfaceIfItHasOne() throws IOException {
        write("sys/class/net/eth0/speed", "1000\n");
        write("sys/class/net/bond0/speed", "-1\n");
        assertFalse(new NodeProbe(root, true).read().isSetLinkBytesPerSec());
        write("sys/class/net/bond0/speed", "2000\n");
        assertEquals(250_000_000, new NodeProbe(root, true).read().getLinkBytesPerSec());
    }

    private void container() throws IOException {
        write("proc/self/cgroup", "0::/pod/worker\n");
        write("sys/fs/cgroup/cgroup.controllers", "cpu memory\n");
        write("sys/fs/cgroup/pod/worker/cpu.max", "max 100000\n");
        write("sys/fs/cgroup/pod/worker/memory.max", "max\n");
        write("sys/fs/cgroup/pod/cpu.max", "150000 100000\n");
        write("sys/fs/cgroup/pod/cpu.stat", "usage_usec 77\n");
        write("sys/fs/cgroup/pod/memory.max", "4096\n");
        write("sys/fs/cgroup/pod/memory.current", "3000\n");
        write("sys/fs/cgroup/pod/memory.stat", "anon 1\ninactive_file 1000\n");
    }

    private static List<Number> figures(Node node) {
        return List.of(node.getCores(), node.getBusyNanos(), node.getMemoryBytes(), node.getMemoryUsedBytes());
    }

    @Test
    void aMachineCountsOnlyTheAllowedCoresAndOneInterface() {
        Node node = new NodeProbe(root, true).read();
        assertEquals(List.of(3.0, 440_000_000L, 8000 * 1024L, 2000 * 1024L), figures(node));
        assertEquals(List.of(300L, 400L), List.of(node.getReceivedBytes(), node.getSentBytes()));
    }

    @Test
    void theTightestLimitAboveTheProcessHoldsUnlessStormSetIt() throws IOException {
        container();
        assertEquals(List.of(1.5, 77_000L, 4096L, 2000L), figures(new NodeProbe(root, true).read()));
        assertEquals(3, new NodeProbe(root, false).read().getCores());
    }

    @Test
    void anOlderContainerSeesOnlyItsOwnGroup() throws IOException {
        write("proc/self/cgroup", "4:memory:/docker/abc\n3:cpuset:/\n2:cpu,cpuacct:/docker/abc\n0::/\n");
        write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
        write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
        write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
        Node node = new NodeProbe(root, true).read();
        assertEquals(List.of(0.5, 8000 * 1024L), List.of(node.getCores(), node.getMemoryBytes()));
        assertFalse(node.isSetBusyNanos(), "the machine's busy time says nothing of the container's");
        write("sys/fs/cgroup/cpuacct/cpuacct.usage", "123\n");
        assertEquals(123, new NodeProbe(root, true).read().getBusyNanos());
    }

    @Test
    void whatCannotBeReadIsUnknown() {
        Node node = new NodeProbe(root.resolve("absent"), true).read();
        assertFalse(node.isSetCores() || node.isSetBusyNanos() || node.isSetMemoryBytes() || node.isSetSentBytes());
    }

    @Test
    void garbledFilesGiveNoExceptionAndNoNegativeFigure() throws IOException {
        container();
        Random random = new Random(1);
        String alphabet = "0919 -,:/.\n\tmax";
        for (int run = 0; run < 300; run++) {
            for (Map.Entry<String, String> file : files.entrySet()) {
                StringBuilder content = new StringBuilder(file.getValue());
                for (int edits = random.nextInt(4); edits > 0; edits--) {
                    content.setCharAt(random.nextInt(content.length()), alphabet.charAt(random.nextInt(alphabet.length())));
                }
                Files.writeString(root.resolve(file.getKey()), content.substring(random.nextInt(8) == 0 ? content.length() / 2 : 0));
            }
            assertTrue(figures(new NodeProbe(root, true).read()).stream().allMatch(figure -> figure.doubleValue() >= 0));
        }
    }
}
