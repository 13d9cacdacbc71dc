package dev.reactorgpu.spark.internal.task;

import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.spark.internal.block.BlockStore;
import dev.reactorgpu.spark.internal.ship.TaskSerialization;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.shuffle.BlockFetchingListener;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.storage.BlockManagerId;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.TaskFailureListener;
import org.apache.spark.util.io.ChunkedByteBuffer;
import scala.reflect.ClassTag;

/**
 * Keeps large blocks as files of Spark's block manager, which encrypts, serves and removes them. They go there straight from pinned memory, on any
 * number of threads. The shuffle only has their addresses.
 */
public final class ExecutorBlocks implements BlockStore {
    private static final AtomicInteger NUMBERS = new AtomicInteger();

    private final BlockManager manager = SparkEnv.get().blockManager();
    private final int owner;
    private final TaskContext task;
    private final Queue<BlockId> written = new ConcurrentLinkedQueue<>();
    private volatile boolean failed;

    /** Where a block lies, and which attempt of which task wrote it. */
    public record Address(BlockManagerId executor, long attempt, int task, String name, String path)
            implements Serializable {}

    /**
     * Make it before the task's pipeline, which then stops before a failed task's blocks are removed.
     *
     * @param owner the id of the RDD whose {@code unpersist} removes the blocks
     */
    public ExecutorBlocks(int owner, TaskContext task) {
        this.owner = owner;
        this.task = task;
        task.addTaskFailureListener((TaskFailureListener) (ended, failure) -> failed = true);
        task.addTaskCompletionListener((TaskCompletionListener) ended -> {
            if (failed || task.isInterrupted()) {
                written.forEach(id -> manager.removeBlock(id, false));
            }
        });
    }

    @Override
    public byte[] write(List<ByteBuffer> buffers) {
        BlockId id = new RDDBlockId(owner, NUMBERS.getAndIncrement() & Integer.MAX_VALUE);
        written.add(id);
        put(id, new ChunkedByteBuffer(buffers.toArray(ByteBuffer[]::new)));
        return TaskSerialization.pack(new Address(
                manager.blockManagerId(),
                task.taskAttemptId(),
                task.partitionId(),
                id.name(),
                manager.diskBlockManager().getFile(id).getPath()));
    }

    /** Later versions of Spark have added parameters with defaults, which Scala gives as methods. The driver is not told of the block. */
    private void put(BlockId id, ChunkedByteBuffer bytes) {
        List<Object> arguments = new ArrayList<>(List.of(id, bytes, StorageLevel.DISK_ONLY(), false));
        try {
            while (arguments.size() + 1 < PutBytes.METHOD.getParameterCount()) {
                arguments.add(BlockManager.class
                        .getMethod("putBytes$default$" + (arguments.size() + 1))
                        .invoke(manager));
            }
            arguments.add(ClassTag.apply(byte[].class));
            if (!(Boolean) PutBytes.METHOD.invoke(manager, arguments.toArray())) {
                throw new GpuException("Spark did not store the shuffle's block " + id + ".");
            }
        } catch (ReflectiveOperationException e) {
            Throwable cause = requireNonNullElse(e.getCause(), e);
            throw new GpuException(
                    "A shuffle's block cannot be written to spark.local.dir: " + cause.getMessage(), cause);
        }
    }

    private static final class PutBytes {
        static final Method METHOD = Stream.of(BlockManager.class.getMethods())
                .filter(method -> method.getName().equals("putBytes"))
                .findFirst()
                .orElseThrow();
    }

    /** Fills the targets with a block of any executor. */
    public static void read(Address block, List<ByteBuffer> targets) throws IOException {
        try (ReadableByteChannel in = open(block)) {
            for (ByteBuffer target : targets) {
                while (target.hasRemaining()) {
                    if (in.read(target) < 0) {
                        throw new EOFException("it is cut off");
                    }
                }
            }
        }
    }

    /** Executors on one machine read each other's files, as they do in Spark's own shuffle. */
    private static ReadableByteChannel open(Address block) throws IOException {
        SparkEnv spark = SparkEnv.get();
        BlockManagerId self = spark.blockManager().blockManagerId();
        boolean near = block.executor.equals(self)
                || (block.executor.host().equals(self.host())
                        && spark.conf().getBoolean("spark.shuffle.readHostLocalDisk", true));
        if (near && !spark.serializerManager().encryptionEnabled() && Files.isReadable(Path.of(block.path))) {
            return FileChannel.open(Path.of(block.path));
        }
        CompletableFuture<ManagedBuffer> fetched = new CompletableFuture<>();
        spark.blockManager()
                .blockTransferService()
                .fetchBlocks(
                        block.executor.host(),
                        block.executor.port(),
                        block.executor.executorId(),
                        new String[] {block.name},
                        new BlockFetchingListener() {
                            @Override
                            public void onBlockFetchSuccess(String name, ManagedBuffer data) {
                                fetched.complete(data.retain());
                            }

                            @Override
                            public void onBlockFetchFailure(String name, Throwable failure) {
                                fetched.completeExceptionally(failure);
                            }
                        },
                        null);
        try {
            ManagedBuffer data = fetched.join();
            return Channels.newChannel(new FilterInputStream(data.createInputStream()) {
                @Override
                public void close() {
                    data.release();
                }
            });
        } catch (CompletionException e) {
            throw new IOException(e.getMessage(), e.getCause());
        }
    }
}
