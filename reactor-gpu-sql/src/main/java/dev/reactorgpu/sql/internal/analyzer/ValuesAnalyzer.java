package dev.reactorgpu.sql.internal.analyzer;

import dev.reactorgpu.ops.internal.expr.Placeholder;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.source.values.ValuesSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;

/** VALUES. Its columns are named {@code col0}, {@code col1} and so on. */
final class ValuesAnalyzer {
    private final QueryAnalyzer level;

    ValuesAnalyzer(QueryAnalyzer level) {
        this.level = level;
    }

    QueryRows analyze(SqlCall values) {
        List<QueryRows> rows = values.getOperandList().stream().map(this::row).toList();
        List<ValueType> types = SetOperations.commonTypes(rows, values.getOperandList());
        List<List<Literal>> constants = new ArrayList<>();
        for (int i = 0; i < rows.size(); i++) {
            List<Term> cells = Placeholder.fixed(SetOperations.cast(rows.get(i), types));
            if (!cells.stream()
                    .allMatch(cell -> cell instanceof Literal && cell.type().isComparable())) {
                return new SetOperations(level).unionAll(rows, values.getOperandList());
            }
            constants.add(cells.stream().map(Literal.class::cast).toList());
        }
        RowType columns = RowType.of(IntStream.range(0, types.size())
                .mapToObj(i -> level.analysis.named("col" + i, types.get(i)))
                .toList());
        return level.rowsOf(Plan.of(new ScanNode(new ValuesSnapshot(columns, constants), columns, List.of())));
    }

    private QueryRows row(SqlNode row) {
        Relation relation = level.oneRow();
        List<Term> cells = new ExpressionTranslator(relation, new Scope(List.of(), level.outerScope)).row(row);
        return new QueryRows(
                relation,
                IntStream.range(0, cells.size())
                        .mapToObj(i -> new Scope.Column("col" + i, cells.get(i)))
                        .toList());
    }
}
