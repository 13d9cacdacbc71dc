package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.ops.internal.cpu.Cells;
import dev.reactorgpu.ops.internal.exec.Columns;
import dev.reactorgpu.ops.internal.exec.Piece;
import dev.reactorgpu.ops.internal.exec.Site;
import dev.reactorgpu.ops.internal.expr.Named;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Terms;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import dev.reactorgpu.ops.internal.plan.Reduction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import reactor.core.publisher.Mono;

/**
 * The values that one key of a join's build side has, without nulls.
 *
 * @param isRange whether the values are only the least and the greatest
 */
public record KeySummary(List<Term.Literal> values, boolean isRange) {
    /** A scan compares each row group with each value. */
    private static final int MOST_VALUES = 256;

    private static final Terms TERMS = new Terms("a join's keys");
    private static final String KEY = "$key";
    private static final String ALL = "$all";

    /** A condition that every value which can match meets. */
    public Term on(Term.Column column) {
        return isRange && !values.isEmpty()
                ? TERMS.and(TERMS.lessOrEqual(values.get(0), column), TERMS.lessOrEqual(column, values.get(1)))
                : TERMS.in(column, List.copyOf(values));
    }

    /** Borrows the pieces, and tells each listener about the key at its position, all in one step. */
    static Mono<Void> announce(
            Site site, List<Piece> build, List<String> keys, Map<Integer, Consumer<KeySummary>> listeners) {
        List<Piece> own = build.stream().map(site.run()::share).toList();
        return site.once(own, 2, work -> {
                    listeners.forEach((key, listener) -> {
                        Columns values = work.concatenate(own.stream()
                                .map(work::open)
                                .map(rows -> rows.compute(KEY, rows.column(keys.get(key))))
                                .toList());
                        boolean isRange = values.rows() > MOST_VALUES;
                        List<Term.Literal> found = download(isRange ? range(values) : values);
                        if (found.stream().noneMatch(KeySummary::mayBeGarbled)) {
                            listener.accept(new KeySummary(found, isRange));
                        }
                    });
                    return List.of();
                })
                .then();
    }

    /** Bytes that are not UTF-8 do not survive the way through a Java string. */
    private static boolean mayBeGarbled(Term.Literal literal) {
        return literal.value() instanceof String text && text.indexOf('\uFFFD') >= 0;
    }

    private static Columns range(Columns values) {
        return Reductions.reduce(
                        values.project(List.of(new Named(ALL, Term.Literal.TRUE), Named.column(values.schema(), KEY))),
                        List.of(ALL),
                        List.of(
                                new Reduction(Kernels.Fold.MIN, KEY, "$min", null),
                                new Reduction(Kernels.Fold.MAX, KEY, "$max", null)))
                .select(List.of("$min", "$max"));
    }

    /** The values that are not null, column after column. */
    private static List<Term.Literal> download(Columns columns) {
        List<Term.Literal> values = new ArrayList<>();
        try (HostTable host = columns.download()) {
            for (int i = 0; i < columns.names().size(); i++) {
                Term.Column column = columns.column(columns.names().get(i));
                Cells.Reader reader = Cells.reader(host.column(i), column.type());
                IntStream.range(0, host.rows())
                        .mapToObj(row -> new Term.Literal(reader.at(row), column.type()))
                        .filter(literal -> literal.value() != null)
                        .forEach(values::add);
            }
        }
        return values;
    }
}
