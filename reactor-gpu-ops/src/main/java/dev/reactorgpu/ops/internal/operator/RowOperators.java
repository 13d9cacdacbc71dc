package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.ops.internal.exec.Columns;
import dev.reactorgpu.ops.internal.exec.Part;
import dev.reactorgpu.ops.internal.exec.Piece;
import dev.reactorgpu.ops.internal.exec.Site;
import dev.reactorgpu.ops.internal.expr.Schemas;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.plan.Node;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;

/** The operators that need no more than one piece at a time. They keep the order. */
public final class RowOperators {
    private static final int LIMIT_WINDOW = 2;

    private RowOperators() {}

    public static Flux<Piece> filter(Site site, Flux<Piece> input, Node.Filter node) {
        return site.map(
                input,
                1,
                (work, rows, part) ->
                        work.emit(rows.select(node.output()).filter(rows.compute("$kept", node.condition())), part));
    }

    public static Flux<Piece> project(Site site, Flux<Piece> input, Node.Project node) {

        long rowBytes = node.columns().stream()
                .filter(named -> !(named.term() instanceof Term.Column))
                .mapToLong(named -> Schemas.width(named.term().type().field(named.name())) + 1L)
                .sum();
        return site.stage(
                input,
                Stages.WINDOW,
                true,
                piece -> List.of(site.mapping(
                        piece,
                        rowBytes * piece.rows(),
                        (work, rows, part) ->
                                work.emit(rows.project(node.columns()), Part.follow(part, node::copiesOf)))));
    }

    public static Flux<Piece> explode(Site site, Flux<Piece> input, Node.Explode node, Schema output) {
        List<String> others = Schemas.names(output).stream()
                .filter(name -> !name.equals(node.column()))
                .toList();
        Schema exploded = Schemas.concat(Columns.ROW_NUMBERS, Schemas.select(output, List.of(node.column())));
        return site.map(input, 4, (work, rows, part) -> {
            Columns elements = work.own(
                    work.kernels().explode(rows.select(List.of(node.column())).batch()), exploded);
            Columns repeated = rows.select(others).gather(elements.select(Schemas.names(Columns.ROW_NUMBERS)));
            return work.emitBounded(repeated.beside(elements).conform(output), part);
        });
    }

    /** Asks for little at a time, and cancels its input as soon as it has enough. */
    public static Flux<Piece> limit(Site site, Flux<Piece> input, long limit) {
        if (limit == 0) {
            return Flux.empty();
        }
        return Flux.defer(() -> {
            AtomicLong seen = new AtomicLong();
            AtomicLong wanted = new AtomicLong(limit);
            return site.stage(
                    input.takeUntil(piece -> seen.addAndGet(piece.rows()) >= limit), LIMIT_WINDOW, true, piece -> {
                        long room = wanted.getAndAdd(-piece.rows());
                        return List.of(
                                piece.rows() <= room
                                        ? Site.passing(piece)
                                        : site.task(
                                                List.of(piece),
                                                piece.bytes(),
                                                work -> Result.of(work.keep(
                                                        work.open(piece).slice(0, (int) room), piece.part()))));
                    });
        });
    }

    public static Flux<Piece> singleRow(Site site, Flux<Piece> input, Schema output) {
        return Flux.defer(() -> {
            AtomicLong rows = new AtomicLong();
            return input.doOnNext(piece -> {
                        if (rows.addAndGet(piece.rows()) > 1) {
                            throw new GpuException(
                                    "A frame that is used as a value has more than one row. Its column is "
                                            + Schemas.describe(output) + ".");
                        }
                    })
                    .switchIfEmpty(site.once(List.of(), 0, work -> work.emit(work.nulls(output, 1), null)));
        });
    }
}
