package dev.reactorgpu.sql;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.OpsInternals;
import dev.reactorgpu.ops.Profile;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.source.OpaqueSnapshot;
import dev.reactorgpu.ops.internal.source.ScanRequest;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableSource;
import dev.reactorgpu.ops.internal.source.values.ValuesSnapshot;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The rows of EXPLAIN: a line of text in each.
 *
 * @param runs whether it runs the frame for a profile
 */
record ExplainSource(Frame frame, boolean runs) implements TableSource, OpaqueSnapshot {
    private static final RowType COLUMNS = RowType.of(new Symbol(0, "plan", ValueType.STRING));

    @Override
    public Mono<TableSnapshot> open(Options options) {
        return Mono.just(this);
    }

    @Override
    public String name() {
        return "EXPLAIN";
    }

    @Override
    public String origin() {
        return name();
    }

    @Override
    public Schema schema() {
        return COLUMNS.schema();
    }

    @Override
    public Flux<TableHandle> read(Engine engine, ScanRequest request) {
        Mono<String> text = runs ? OpsInternals.profile(frame, engine).map(Profile::toString) : frame.explain();
        return text.flatMapMany(all -> new ValuesSnapshot(
                        COLUMNS,
                        all.lines().map(line -> List.of(Literal.of(line))).toList())
                .read(engine, request));
    }
}
