package dev.reactorgpu.iceberg.internal.write;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.write.DatasetWrite;
import dev.reactorgpu.io.internal.write.ExistingFile;
import dev.reactorgpu.io.internal.write.WriteHandle;
import dev.reactorgpu.io.internal.write.WritePlan;
import dev.reactorgpu.io.internal.write.WriteSpec;
import dev.reactorgpu.io.internal.write.WriteTarget;
import java.io.Serializable;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** A table as the stages of a write see it. That of a new table has no layout until the first rows have come. Thread-safe. */
final class TableTarget implements WriteTarget, ExistingFile, Serializable {
    private static final long serialVersionUID = 1L;

    /** Null in other processes, and where files are only staged. */
    private final transient @Nullable TableWrite write;

    volatile @Nullable TableLayout layout;

    TableTarget(@Nullable TableWrite write, @Nullable TableLayout layout) {
        this.write = write;
        this.layout = layout;
    }

    /** For files that the caller will commit. */
    static WriteHandle handle(
            SinkSettings settings, TableLayout layout, String writer, Map<String, String> tableProperties) {
        TableTarget target = new TableTarget(null, layout);
        return new WriteHandle(settings.spec(target, layout.keys(), tableProperties), writer, target);
    }

    @Override
    public DatasetWrite begin(WriteSpec spec, ReadSet reads, BooleanSupplier cancelled) {
        return requireNonNull(write).begin(cancelled);
    }

    @Override
    public TableStaging staging(WriteSpec spec, String writer) {
        return new TableStaging(() -> layout, writer);
    }

    @Override
    public Progress progress(WriteSpec spec) {
        return requireNonNull(write).settings.progress();
    }

    @Override
    public @Nullable UnaryOperator<Flux<TableHandle>> rowsOfCommit() {
        return write == null || write.settings.upsertKeys.isEmpty() ? null : write::lastOfEachKey;
    }

    @Override
    public String path() {
        return requireNonNull(layout).name();
    }

    @Override
    public org.apache.arrow.vector.types.pojo.Schema adapt(org.apache.arrow.vector.types.pojo.Schema data) {
        return new org.apache.arrow.vector.types.pojo.Schema(new StoredColumns(path())
                .storedFields(data.getFields(), requireNonNull(layout).schema().columns(), ""));
    }

    /** {@link #adapt} has refused whatever does not suit the table. */
    @Override
    public void requireSameSchema(WritePlan plan) {}

    @Override
    public void requireAppendable(WriteSpec spec, WritePlan plan) {}
}
