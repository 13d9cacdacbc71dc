package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.ops.internal.exec.Piece;
import dev.reactorgpu.ops.internal.exec.Site;
import dev.reactorgpu.ops.internal.expr.Schemas;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;

/** Where tables enter and leave a plan. */
public final class Boundaries {
    private Boundaries() {}

    static Flux<Piece> withRows(Flux<Piece> pieces) {
        return pieces.filter(piece -> {
            if (piece.rows() == 0) {
                piece.close();
            }
            return piece.rows() > 0;
        });
    }

    /**
     * Takes the tables over, and checks that they have the expected columns.
     *
     * @param origin names their source in errors
     */
    public static Flux<Piece> enter(Site site, Flux<TableHandle> tables, Schema expected, String origin) {
        Flux<Piece> checked = tables.map(site::adopt).doOnNext(piece -> {
            if (piece.table().engine() != site.run().engine()) {
                throw new GpuException(origin + " gave a table of another context than the one that the plan runs in.");
            }
            requireColumns(piece.table().schema(), expected, origin);
        });
        return Batching.bound(site, withRows(checked));
    }

    public static void requireColumns(Schema actual, Schema expected, String origin) {
        if (!fits(actual, expected)) {
            throw new GpuException(origin + " gave a table with " + Schemas.describe(actual) + ", but "
                    + Schemas.describe(expected) + " was expected.");
        }
    }

    private static boolean fits(Schema actual, Schema expected) {
        return Schemas.names(actual).equals(Schemas.names(expected))
                && expected.getFields().stream().allMatch(field -> {
                    Field other = Schemas.field(actual, field.getName());
                    return ValueType.of(other).equals(ValueType.of(field))
                            && (field.isNullable() || !other.isNullable());
                });
    }

    /** Gives at least one table, and all with exactly this schema. The run's end still closes them. */
    public static Flux<TableHandle> leave(Site site, Flux<Piece> pieces, Schema schema) {
        Flux<Piece> exact = site.stage(
                pieces,
                Stages.WINDOW,
                true,
                piece -> List.of(
                        piece.table().schema().equals(schema)
                                ? Site.passing(piece)
                                : site.mapping(piece, 0, (work, rows, part) -> work.emit(rows.conform(schema), null))));
        return exact.switchIfEmpty(site.once(List.of(), 0, work -> List.of(work.keep(work.nulls(schema, 0), null))))
                .map(Piece::table);
    }
}
