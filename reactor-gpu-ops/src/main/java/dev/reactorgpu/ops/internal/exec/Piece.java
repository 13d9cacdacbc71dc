package dev.reactorgpu.ops.internal.exec;

import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.util.Resource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table between two operators, with one owner. The run's end closes it if Reactor has dropped it.
 *
 * @param part the hash partition that all its rows belong to, if that is known
 */
public record Piece(TableHandle table, @Nullable Part part) implements Resource {
    public int rows() {
        return table.rows();
    }

    public long bytes() {
        return table.bytes();
    }

    public static long bytes(List<Piece> pieces) {
        return pieces.stream().mapToLong(Piece::bytes).sum();
    }

    public static long rows(List<Piece> pieces) {
        return pieces.stream().mapToLong(Piece::rows).sum();
    }

    /** The partition that all the pieces belong to, if there is one. */
    public static @Nullable Part commonPart(List<Piece> pieces) {
        return pieces.stream().map(Piece::part).distinct().count() == 1
                ? pieces.get(0).part()
                : null;
    }

    @Override
    public void close() {
        table.close();
    }
}
