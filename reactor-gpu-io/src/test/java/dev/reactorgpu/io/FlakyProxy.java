package dev.reactorgpu.io;

import dev.reactorgpu.internal.util.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** Passes loopback connections on to a server, and can cut them all once some bytes have gone through. */
final class FlakyProxy implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.daemons("proxy"));
    private final AtomicLong bytesLeft = new AtomicLong(Long.MAX_VALUE);
    private volatile boolean staysDown;

    FlakyProxy(int port) throws IOException {
        threads.execute(() -> {
            try {
                while (true) {
                    Socket client = listener.accept();
                    Socket server = new Socket(InetAddress.getLoopbackAddress(), port);
                    threads.execute(() -> pump(client, server));
                    threads.execute(() -> pump(server, client));
                }
            } catch (IOException closed) {
                // The test is over.
            }
        });
    }

    URI endpoint() {
        return URI.create("http://127.0.0.1:" + listener.getLocalPort());
    }

    /** Cuts one connection, or with {@code forGood} every one from then on. */
    void cutAfter(long bytes, boolean forGood) {
        staysDown = forGood;
        bytesLeft.set(bytes);
    }

    boolean hasRecovered() {
        return bytesLeft.get() > Long.MAX_VALUE / 2;
    }

    private void pump(Socket from, Socket to) {
        try (from;
                to) {
            byte[] buffer = new byte[1 << 16];
            for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
                if (bytesLeft.addAndGet(-count) < 0) {
                    if (!staysDown) {
                        bytesLeft.set(Long.MAX_VALUE);
                    }
                    return;
                }
                to.getOutputStream().write(buffer, 0, count);
            }
        } catch (IOException closed) {
            // The other direction has closed both sockets.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdown();
    }
}
