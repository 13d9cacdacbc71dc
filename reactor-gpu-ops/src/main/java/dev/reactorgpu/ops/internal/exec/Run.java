package dev.reactorgpu.ops.internal.exec;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.Schemas;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** One subscription to a plan. When its scope ends, every stage has stopped and every piece is closed. */
public record Run(Engine engine, Kernels kernels, Scope scope) {
    private static final int SHARES_IN_BUDGET = 8;
    /** Below cuDF's limit for the text of one column, and so few rows that twice their number is an int. */
    private static final long LARGEST_SHARE = 1792 * Sizes.MIB;

    private static final long MOST_ROWS_IN_SHARE = 1L << 29;

    /** The most that an operator puts into one table, to build on it, merge it or sort it. */
    public long share(Schema schema) {
        boolean fixed =
                schema.getFields().stream().allMatch(field -> Layout.of(field).width() > 0);
        long most = fixed ? MOST_ROWS_IN_SHARE * Schemas.rowBytes(schema) : LARGEST_SHARE;
        return Math.min(engine.semaphore().limit() / SHARES_IN_BUDGET, most);
    }

    public long batchBytes() {
        return engine.batchBytes();
    }

    /** Takes ownership of the handle. */
    public Piece piece(TableHandle table, @Nullable Part part) {
        scope.track(table);
        return new Piece(table, part);
    }

    /** A second reference, with an owner of its own. */
    public Piece share(Piece piece) {
        return piece(piece.table().share(), piece.part());
    }
}
