package dev.reactorgpu.internal.engine;

import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.internal.checkpoint.Checkpoint;
import dev.reactorgpu.internal.checkpoint.Checkpointed;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.memory.TableCell;
import dev.reactorgpu.internal.util.Resource;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongFunction;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** One owner's reference to a table. Thread-safe, and closing it again does nothing. */
public final class TableHandle implements Resource, Checkpointed {
    private final Engine engine;
    private final TableCell cell;
    private final @Nullable Checkpoint checkpoint;
    private final AtomicBoolean open = new AtomicBoolean(true);
    private volatile @Nullable Scope scope;

    /** Takes over one reference to the cell. */
    public TableHandle(Engine engine, TableCell cell) {
        this(engine, cell, null);
    }

    private TableHandle(Engine engine, TableCell cell, @Nullable Checkpoint checkpoint) {
        this.checkpoint = checkpoint;
        this.engine = engine;
        this.cell = cell;
    }

    public Engine engine() {
        return engine;
    }

    public Schema schema() {
        return cell.schema();
    }

    public int rows() {
        return cell.rows();
    }

    public long bytes() {
        return cell.bytes();
    }

    public String origin() {
        return cell.origin();
    }

    @Override
    public @Nullable Checkpoint checkpoint() {
        return checkpoint;
    }

    public boolean isOpen() {
        return open.get();
    }

    /** Whether a pipeline's end will close this handle. */
    public boolean isInScope() {
        return scope != null;
    }

    /** The data, for the handle's owner. */
    public TableCell cell() {
        if (!open.get()) {
            throw closedFailure();
        }
        return cell;
    }

    /** A second handle, in no scope. */
    public TableHandle share() {
        if (!open.get() || !cell.tryRetain()) {
            throw closedFailure();
        }
        return new TableHandle(engine, cell, checkpoint);
    }

    /** Moves the reference to a new handle, in no scope, so that the earlier owner can no longer close it. */
    public TableHandle claim() {
        return claimWith(checkpoint);
    }

    /** As {@link #claim}, but the new handle carries this checkpoint, or none. */
    public TableHandle claimWith(@Nullable Checkpoint carried) {
        if (!relinquish()) {
            throw closedFailure();
        }
        return new TableHandle(engine, cell, carried);
    }

    /** Copies the table to the host, safely even if another thread closes this handle meanwhile. */
    public HostTable copyToHost(LongFunction<ArrowBuf> memory) {
        try (TableHandle own = share()) {
            return own.cell.copyToHost(memory);
        } catch (RuntimeException e) {
            throw requireNonNullElse(engine.health().diagnose(e), e);
        }
    }

    void moveTo(Scope next) {
        Scope previous = scope;
        scope = next;
        if (previous != null && previous != next) {
            previous.forget(this);
        }
    }

    @Override
    public void close() {
        if (relinquish()) {
            cell.release();
        }
    }

    private boolean relinquish() {
        if (!open.getAndSet(false)) {
            return false;
        }
        Scope current = scope;
        if (current != null) {
            current.forget(this);
        }
        return true;
    }

    private IllegalStateException closedFailure() {
        return new IllegalStateException("This table from " + origin()
                + " is closed, or was handed to an operator. Use share() to keep a handle of your own.");
    }
}
