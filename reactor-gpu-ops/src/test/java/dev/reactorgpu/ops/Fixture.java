package dev.reactorgpu.ops;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;

/** A context for one test, with short ways to make and read frames. */
public final class Fixture implements AutoCloseable {
    public final Rig rig;
    private final Optional<GpuContext> pool;
    private volatile Profile profile = new Profile(List.of());

    Fixture(Rig rig) {
        this(rig, Optional.empty());
    }

    private Fixture(Rig rig, Optional<GpuContext> pool) {
        this.rig = rig;
        this.pool = pool;
    }

    public static Fixture open(BackendKind kind) {
        return new Fixture(Rig.open(kind));
    }

    /**
     * A budget that a few hundred rows outgrow. cuDF's own scratch is larger than that, so on the GPU an outer context
     * sets the allocator's limit, while admission, strategies and spilling still follow the small budget.
     */
    public static Fixture tiny(BackendKind kind, long budget, UnaryOperator<Backend> decorator) {
        Optional<GpuContext> pool = Optional.empty();
        if (kind == BackendKind.GPU) {
            Rig.assumeGpu();
            pool = Optional.of(
                    GpuContext.builder().backend(kind).deviceMemory(1L << 30).build());
        }
        return new Fixture(Rig.open(kind, builder -> builder.deviceMemory(budget), decorator), pool);
    }

    public Frame frame(Schema schema, List<List<Object>> rows) {
        return Frame.from(rig.tables(schema, rows, 1000), schema);
    }

    /** A frame with the one column "x". */
    Frame column(ArrowType type, Object... values) {
        return frame(
                Fields.schema(Fields.field("x", type)),
                Stream.of(values).map(Collections::singletonList).toList());
    }

    /** The numbers from 0 on, in the column "n". */
    Frame numbers(long count, int rowsInTable) {
        return Frame.from(Numbers.tables(rig, count / rowsInTable, rowsInTable), Numbers.SCHEMA);
    }

    public List<List<Object>> rows(Frame frame) {
        return rig.rows(frame.toFlux(rig.gpu, next -> profile = next));
    }

    List<Object> values(Frame frame, Expr value) {
        return rows(frame.select(value)).stream().map(row -> row.get(0)).toList();
    }

    /** That of the latest run. */
    Profile profile() {
        return profile;
    }

    /** What the operators of one kind chose in the latest run. */
    public String strategy(String operator) {
        return profile.operators().stream()
                .filter(entry -> entry.description().startsWith(operator))
                .map(Profile.Entry::strategy)
                .collect(Collectors.joining("; "));
    }

    @Override
    public void close() {
        try {
            rig.close();
        } finally {
            pool.ifPresent(GpuContext::close);
        }
    }
}
