package dev.reactorgpu.io;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.io.internal.filter.Condition;
import dev.reactorgpu.io.internal.scan.Survey;
import dev.reactorgpu.io.internal.scan.SurveyedScan;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What a query planner needs of a source. It is not part of the API. */
public final class IoInternals {
    private IoInternals() {}

    /** Skips the folders and row groups that cannot match, but keeps all rows of the others. The columns need not be selected. */
    public static ParquetSource prune(ParquetSource source, ParquetFilter filter) {
        return source.prune(filter);
    }

    /** See {@link Survey#of}. */
    public static Mono<Survey> survey(ParquetSource source, boolean always) {
        return source.inspect(dataset -> Survey.of(dataset, always));
    }

    /** See {@link SurveyedScan#flux}. The late filters must be on the columns that are read. */
    public static Flux<TableHandle> read(
            Engine engine,
            Survey survey,
            List<String> columns,
            List<ParquetFilter> pruning,
            @Nullable Supplier<List<ParquetFilter>> late) {
        return SurveyedScan.flux(engine, survey, columns, all(pruning), late == null ? null : () -> all(late.get()));
    }

    private static Condition all(List<ParquetFilter> filters) {
        return new Condition.Junction(
                true, filters.stream().map(filter -> filter.condition).toList());
    }
}
