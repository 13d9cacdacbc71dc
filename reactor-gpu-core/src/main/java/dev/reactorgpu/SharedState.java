package dev.reactorgpu;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.util.CallSite;
import dev.reactorgpu.internal.util.Sizes;
import java.io.Serializable;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Describes read-only bytes on the device that all streams share, such as a model's weights. Immutable.
 *
 * <p>Declare it with {@link MapOptions#sharing}, and find it with {@link Step#address}. A context loads it when a
 * subscription first needs it, and frees it when the last such subscription ends. Meanwhile it counts against the budget
 * once, and may spill while no step uses it. A serialised copy equals its original, so the tasks of a Spark executor
 * share it too.
 */
@Experimental
public final class SharedState implements Serializable {
    private static final long serialVersionUID = 1L;

    /** It is kept as one column of longs, whose rows an int counts. */
    private static final long MOST_BYTES = (long) Long.BYTES * Integer.MAX_VALUE;

    private static final Schema SCHEMA = new Schema(List.of(Field.notNullable("words", new ArrowType.Int(64, true))));

    private final UUID id;
    private final long bytes;
    private final Loader loader;
    private final String callSite;

    /** Writes a state's bytes. */
    @FunctionalInterface
    public interface Loader extends Serializable {
        /** Borrows zeroed host memory of the state's size. It runs on a thread that may block, and holds no stream. */
        void load(ArrowBuf target) throws Exception;
    }

    private SharedState(long bytes, Loader loader, String callSite) {
        // UUID.randomUUID would start a SecureRandom, which a short command notices.
        ThreadLocalRandom random = ThreadLocalRandom.current();
        this.id = new UUID(random.nextLong(), random.nextLong());
        this.bytes = bytes;
        this.loader = loader;
        this.callSite = callSite;
    }

    /** A new state of less than 16 GiB. Nothing is loaded yet. */
    public static SharedState of(long bytes, Loader loader) {
        if (bytes < 0 || bytes > MOST_BYTES) {
            throw new IllegalArgumentException(
                    "A shared state must have from 0 to " + MOST_BYTES + " bytes, but this one has " + bytes + ".");
        }
        return new SharedState(bytes, requireNonNull(loader), CallSite.callerOf(SharedState.class));
    }

    /** Whole words, and at least one so that there is an address. */
    long paddedBytes() {
        return Math.max(Long.BYTES, Sizes.roundUp(bytes, Long.BYTES));
    }

    /** Runs the loader. The table goes to the device when a step first needs it. */
    TableHandle load(Engine engine) {
        ArrowBuf data = Buffers.exact(engine.hostAllocator(), paddedBytes());
        try {
            data.setZero(0, data.capacity());
            loader.load(data.slice(0, bytes).clear());
        } catch (Throwable e) {
            data.close();
            throw new GpuException("The loader of the " + this + " failed: " + e, e);
        }
        int words = (int) (paddedBytes() / Long.BYTES);
        ArrowBuf none = engine.hostAllocator().getEmpty();
        HostColumn column = new HostColumn(Layout.fixed(Long.BYTES), words, 0, none, none, data, List.of());
        return engine.adopt(new HostTable(words, List.of(column)), SCHEMA, toString());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SharedState state && id.equals(state.id);
    }

    @Override
    public int hashCode() {
        return id.hashCode();
    }

    @Override
    public String toString() {
        return "shared state at " + callSite;
    }
}
