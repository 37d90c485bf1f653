package io.stormvane.internal.metrics;

import io.stormvane.internal.metrics.wire.Node;
import java.io.File;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;

/** Reads the machine from Linux's files. What is absent there stays unknown. */
final class NodeProbe {
    /** The unit of /proc/stat is a hundredth of a second on every architecture that Java runs on. */
    private static final long NANOS_PER_TICK = 10_000_000;
    /** User, nice, system, irq, softirq and steal: all but idle and iowait. */
    private static final int[] BUSY_COLUMNS = {1, 2, 3, 6, 7, 8};
    private static final int RECEIVED_COLUMN = 1;
    private static final int SENT_COLUMN = 9;
    private static final long BYTES_PER_MEGABIT = 125_000;

    private final Path root;
    private final boolean limitsAreTheNodes;
    private final EnergyCounters energy;

    /** Where Storm gives each worker a cgroup of its own, the limits there say nothing of the node. */
    NodeProbe(Path root, boolean limitsAreTheNodes) {
        this.root = root;
        this.limitsAreTheNodes = limitsAreTheNodes;
        energy = new EnergyCounters(root);
    }

    Node read() {
        Node node = new Node();
        readCpu(node);
        KernelFile memory = KernelFile.read(root.resolve("proc/meminfo"));
        memory.value("MemTotal").ifPresent(total -> {
            node.setMemoryBytes(1024 * total);
            memory.value("MemAvailable").ifPresent(available -> node.setMemoryUsedBytes(1024 * Math.max(0, total - available)));
        });
        double machineCores = node.getCores();
        if (limitsAreTheNodes) {
            new Cgroups(root).limit(node);
        }
        // The counters are the whole machine's, of which a container is only a part.
        if (node.getCores() == machineCores) {
            energy.read().ifPresent(node::setEnergyMicrojoules);
        }
        readNetwork(node);
        File disk = new File(".");
        long total = disk.getTotalSpace();
        return total == 0 ? node : node.setDiskBytes(total).setDiskUsedBytes(Math.max(0, total - disk.getUsableSpace()));
    }

    /** Counts only the cores that this process may use, which under NUMA pinning are its supervisor's. */
    private void readCpu(Node node) {
        BitSet allowed = allowedCores();
        int cores = 0;
        long ticks = 0;
        for (List<String> words : KernelFile.read(root.resolve("proc/stat")).lines()) {
            String name = words.get(0);
            if (name.matches("cpu\\d{1,5}") && (allowed.isEmpty() || allowed.get(Integer.parseInt(name.substring(3))))) {
                cores++;
                for (int column : BUSY_COLUMNS) {
                    ticks += KernelFile.number(words, column).orElse(0L);
                }
            }
        }
        if (cores > 0) {
            node.setCores(cores).setBusyNanos(ticks * NANOS_PER_TICK);
        }
    }

    private BitSet allowedCores() {
        BitSet allowed = new BitSet();
        List<String> words = KernelFile.read(root.resolve("proc/self/status")).line("Cpus_allowed_list").orElse(List.of(""));
        for (String range : words.get(words.size() - 1).split(",")) {
            if (range.matches("\\d{1,5}(-\\d{1,5})?")) {
                String[] ends = range.split("-");
                int first = Integer.parseInt(ends[0]);
                allowed.set(first, Math.max(first, Integer.parseInt(ends[ends.length - 1])) + 1);
            }
        }
        return allowed;
    }

    /** Takes one interface, because a sum would count the same bytes in a bond or a bridge and in its members. */
    private void readNetwork(Node node) {
        for (List<String> words : KernelFile.read(root.resolve("proc/net/dev")).lines()) {
            long received = KernelFile.number(words, RECEIVED_COLUMN).orElse(0L);
            long sent = KernelFile.number(words, SENT_COLUMN).orElse(0L);
            if (!words.get(0).equals("lo") && received + sent > node.getReceivedBytes() + node.getSentBytes()) {
                node.setReceivedBytes(received).setSentBytes(sent).unsetLinkBytesPerSec();
                KernelFile.read(root.resolve("sys/class/net").resolve(words.get(0)).resolve("speed")).number(0, 0)
                    .filter(megabits -> megabits > 0).ifPresent(megabits -> node.setLinkBytesPerSec(megabits * BYTES_PER_MEGABIT));
            }
        }
    }
}
