package dev.reactorgpu.ops.internal.source.values;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.ops.internal.cpu.Cells;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.source.OpaqueSnapshot;
import dev.reactorgpu.ops.internal.source.ScanRequest;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableStatistics;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.function.LongToIntFunction;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;

/**
 * Constant rows. It is its own split, so a cluster reads them in one task.
 *
 * @param columns whose labels differ, and whose types can be compared
 * @param rows each with a literal of its type for each column
 */
public record ValuesSnapshot(RowType columns, List<List<Literal>> rows) implements OpaqueSnapshot, Serializable {
    @Override
    public String name() {
        return "Values";
    }

    @Override
    public String origin() {
        return "A list of values";
    }

    @Override
    public Schema schema() {
        return columns.schema();
    }

    @Override
    public TableStatistics statistics() {
        return TableStatistics.ofRows(rows.size());
    }

    @Override
    public Set<Capability> capabilities() {
        return Set.of(Capability.REREAD);
    }

    @Override
    public List<TableSnapshot> split(ScanRequest request, LongToIntFunction count) {
        return List.of(this);
    }

    @Override
    public Flux<TableHandle> read(Engine engine, ScanRequest request) {
        List<ValueType> types = columns.symbols().stream().map(Symbol::type).toList();
        HostTask<TableHandle> build =
                () -> Result.of(engine.adopt(Cells.table(types, rows, engine.hostAllocator()), schema(), origin()));
        return Stages.source(engine, Stages.Options.named(name()), () -> build);
    }
}
