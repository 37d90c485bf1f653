package io.stormvane;

import io.stormvane.internal.wire.Decision;
import io.stormvane.internal.wire.Line;
import io.stormvane.internal.wire.Optimizer;
import io.stormvane.internal.wire.Plan;
import io.stormvane.internal.wire.Refusal;
import io.stormvane.internal.wire.Round;
import io.stormvane.internal.wire.Welcome;
import io.stormvane.internal.wire.Worker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TIOStreamTransport;
import org.apache.thrift.transport.layered.TFramedTransport;

/** A separately run optimizer that answers as a test tells it to. */
final class FakeOptimizer implements Optimizer.Iface, AutoCloseable {
    final BlockingQueue<Round> rounds = new LinkedBlockingQueue<>();
    final BlockingQueue<String> leaders = new LinkedBlockingQueue<>();
    final BlockingQueue<String> confirmed = new LinkedBlockingQueue<>();
    /** A test that holds it keeps hello from being answered. */
    final ReentrantLock greeting = new ReentrantLock();
    volatile Function<Round, Plan> planner = round -> new Plan();
    volatile String refusal;
    volatile int maxRequestBytes = 1 << 20;

    private final ServerSocket listener = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());

    FakeOptimizer(Rig rig) throws IOException {
        Path token = Path.of((String) rig.conf.get("stormvane.data.dir"), "bridge.token");
        Files.writeString(token, "secret\n");
        Files.setPosixFilePermissions(token, PosixFilePermissions.fromString("rw-------"));
        rig.conf.put("stormvane.optimizer.address", "127.0.0.1:" + listener.getLocalPort());
        acceptNext();
    }

    private void acceptNext() {
        Thread thread = new Thread(() -> {
            try (Socket socket = listener.accept()) {
                acceptNext();
                TBinaryProtocol protocol = new TBinaryProtocol(
                    new TFramedTransport(new TIOStreamTransport(socket.getInputStream(), socket.getOutputStream())));
                while (true) {
                    new Optimizer.Processor<>(this).process(protocol, protocol);
                }
            } catch (IOException | TException e) {
                // The shim hung up, or the test is over.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void standBy(String leader) {
        leaders.add(leader);
    }

    @Override
    public void stored(String record) {
        confirmed.add(record);
    }

    @Override
    public Line offerLine(String nimbus) throws Refusal {
        throw new Refusal("it has no calls to make");
    }

    void answers(Decision... decisions) {
        planner = round -> new Plan().setDecisions(List.of(decisions));
    }

    static Decision decision(String topology, Worker... start) {
        return new Decision().setTopology(topology).setStart(List.of(start)).setStrategy("fake").setStatus("Fine.");
    }

    static Worker worker(String node, int port, int... tasks) {
        ByteBuffer executors = ByteBuffer.allocate(Long.BYTES * tasks.length);
        for (int task : tasks) {
            executors.putInt(task).putInt(task);
        }
        return new Worker().setSupervisor(node).setPort(port).setExecutors(executors.array());
    }

    @Override
    public Welcome hello(int version, String token, String shimVersion) throws Refusal {
        greeting.lock();
        greeting.unlock();
        if (refusal != null || !token.equals("secret")) {
            throw new Refusal(refusal);
        }
        return new Welcome("fake", maxRequestBytes);
    }

    @Override
    public Plan schedule(Round round) {
        rounds.add(round);
        return planner.apply(round);
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
