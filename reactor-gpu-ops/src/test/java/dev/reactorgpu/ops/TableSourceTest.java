package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.testing.Fields.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.source.ColumnPredicate;
import dev.reactorgpu.ops.internal.source.ScanRequest;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableSource;
import dev.reactorgpu.ops.internal.source.TableStatistics;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A source that is neither Parquet nor a flux gets the planner's work through {@link TableSource} alone. */
class TableSourceTest {
    private static final Schema SCHEMA =
            Fields.schema(Fields.field("n", Fields.INT64), Fields.field("square", Fields.INT64));

    /** The numbers below a count and their squares, in tables of 100. It applies upper bounds on "n" exactly, and skips by keys. */
    private record Squares(Rig rig, long count, List<ScanRequest> requests) implements TableSource, TableSnapshot {
        @Override
        public Mono<TableSnapshot> open(Options options) {
            return Mono.just(this);
        }

        @Override
        public int hashCode() {
            return Long.hashCode(count);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Squares squares && squares.count == count;
        }

        @Override
        public String name() {
            return "Squares";
        }

        @Override
        public String origin() {
            return "The squares";
        }

        @Override
        public Schema schema() {
            return SCHEMA;
        }

        @Override
        public TableStatistics statistics() {
            return new TableStatistics(
                    (double) count,
                    Map.of("n", new TableStatistics.Range(0, count - 1)),
                    Set.of("n"),
                    Map.of(),
                    Map.of());
        }

        @Override
        public Set<Capability> capabilities() {
            return Set.of(Capability.PROJECTION, Capability.REREAD);
        }

        @Override
        public Pushdown pushdown(ColumnPredicate condition) {
            return condition instanceof ColumnPredicate.Comparison comparison
                            && comparison.column().equals("n")
                            && comparison.test() == ColumnPredicate.Test.LESS
                    ? Pushdown.EXACT
                    : Pushdown.NONE;
        }

        @Override
        public Flux<TableHandle> read(Engine engine, ScanRequest request) {
            requests.add(request);
            long end = request.conditions().stream()
                    .mapToLong(bound -> (Long)
                            ((ColumnPredicate.Comparison) bound).values().get(0).value())
                    .reduce(count, Math::min);
            List<List<Object>> rows = LongStream.range(0, end)
                    .mapToObj(n -> request.columns().stream()
                            .<Object>map(column -> column.equals("n") ? n : n * n)
                            .toList())
                    .toList();
            return Internals.claim(rig.tables(
                    new Schema(request.columns().stream().map(SCHEMA::findField).toList()), rows, 100));
        }
    }

    private final List<ScanRequest> requests = new CopyOnWriteArrayList<>();

    private Frame squares(Fixture f, long count) {
        return new Frame(new UnresolvedPlan(new Squares(f.rig, count, requests)));
    }

    @OnBothBackends
    void aConditionThatTheSourceAppliesNeedsNeitherAFilterNorItsColumn(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame few = squares(f, 1000)
                    .filter(col("n").lt(4).and(col("square").gt(0)))
                    .select("square");

            assertThat(f.rows(few)).containsExactly(row(1L), row(4L), row(9L));
            assertThat(requests)
                    .singleElement()
                    .extracting(ScanRequest::columns)
                    .isEqualTo(List.of("square"));
            assertThat(f.profile().operators())
                    .extracting(Profile.Entry::description)
                    .containsExactly("Filter (0 < square)", "Squares [square] skipping by [(n < 4)]");
        }
    }

    @Test
    void aConditionThatOnlyImpliesWhatTheSourceAppliesIsStillFiltered() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Expr odd = col("n").lt(5).and(col("square").gt(col("n")));
            Frame few = squares(f, 1000).filter(odd.or(odd.and(col("square").eq(9))));

            assertThat(f.values(few, col("n"))).containsExactly(2L, 3L, 4L);
        }
    }

    @Test
    void statisticsChooseTheBuildSideWhoseKeysReachTheOtherScan() {
        try (Fixture f = Fixture.tiny(BackendKind.CPU, 256 << 10, backend -> backend)) {
            Frame joined = squares(f, 2).select("n").join(squares(f, 50_000), JoinType.INNER, JoinOn.on("n"));

            assertThat(joined.explain().block()).contains("trying the left side first");
            assertThat(f.rows(joined)).containsExactlyInAnyOrder(row(0L, 0L), row(1L, 1L));
            assertThat(requests.get(1).hints().dynamicFilters().get())
                    .containsExactly(new ColumnPredicate.Comparison(
                            "n", ColumnPredicate.Test.IN, List.of(Literal.of(0), Literal.of(1))));
        }
    }
}
