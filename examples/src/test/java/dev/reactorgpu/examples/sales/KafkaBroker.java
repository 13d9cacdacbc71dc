package dev.reactorgpu.examples.sales;

import java.io.IOException;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;

/** One Kafka node in a process of its own, on loopback. */
final class KafkaBroker implements AutoCloseable {
    private static final String READY = "The broker is ready";

    final String address;
    private final ChildProcess process;

    KafkaBroker(Path folder) throws IOException {
        String controller;
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket first = new ServerSocket(0, 1, loopback);
                ServerSocket second = new ServerSocket(0, 1, loopback)) {
            address = "127.0.0.1:" + first.getLocalPort();
            controller = "127.0.0.1:" + second.getLocalPort();
        }
        Properties config = new Properties();
        config.putAll(Map.of(
                "process.roles",
                "broker,controller",
                "node.id",
                "1",
                "listeners",
                "PLAINTEXT://" + address + ",CONTROLLER://" + controller,
                "advertised.listeners",
                "PLAINTEXT://" + address,
                "controller.listener.names",
                "CONTROLLER",
                "controller.quorum.voters",
                "1@" + controller,
                "log.dirs",
                folder.resolve("data").toString(),
                "log.cleaner.dedupe.buffer.size",
                "2097152"));
        Path file = Files.createDirectories(folder).resolve("server.properties");
        try (Writer out = Files.newBufferedWriter(file)) {
            config.store(out, null);
        }
        process = new ChildProcess(folder.resolve("broker.log"), KafkaBroker.class, file.toString());
    }

    public static void main(String[] arguments) throws IOException {
        ChildProcess.haltWithParent();
        String[] format = {"format", "--cluster-id=" + Uuid.randomUuid(), "--config=" + arguments[0]};
        if (StorageTool.execute(format, System.out) != 0) {
            System.exit(1);
        }
        KafkaRaftServer server = new KafkaRaftServer(KafkaConfig.fromProps(Utils.loadProps(arguments[0])), Time.SYSTEM);
        server.startup();
        System.out.println(READY);
        server.awaitShutdown();
    }

    /** Waits for the broker's start first. */
    void createTopic(String name, int partitions) throws Exception {
        process.await("the broker has started", () -> process.output().contains(READY));
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", address))) {
            admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1)))
                    .all()
                    .get();
        }
    }

    @Override
    public void close() {
        process.close();
    }
}
