package dev.reactorgpu.ops.internal.run;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.io.IoInternals;
import dev.reactorgpu.io.ParquetFilter;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.internal.scan.Survey;
import dev.reactorgpu.ops.internal.expr.Schemas;
import dev.reactorgpu.ops.internal.plan.Footers;
import dev.reactorgpu.ops.internal.plan.Node;
import dev.reactorgpu.ops.internal.plan.ScanHints;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What a plan asks of a Parquet source. */
public final class Scans {
    private Scans() {}

    /** Counting the rows takes every footer. Where the query does not need the count, they are read only if they are few. */
    static Mono<Node.Scan> describe(ParquetSource source, boolean countRows) {
        return IoInternals.survey(source, countRows)
                .map(survey -> new Node.Scan(
                        IoInternals.reading(source, survey.listing()),
                        survey.schema(),
                        List.of(),
                        new Footers(survey)));
    }

    /** Others may add further hints to {@code late} at any time. */
    static Flux<TableHandle> read(Node.Scan scan, GpuContext gpu, @Nullable List<ParquetFilter> late) {
        Optional<Survey> survey = scan.footers().survey();
        if (survey.isPresent()) {
            return IoInternals.read(
                    Internals.engine(gpu),
                    survey.get(),
                    Schemas.names(scan.columns()),
                    hints(scan),
                    late == null ? null : () -> late);
        }
        return Flux.defer(() -> {
            ParquetSource source = narrowed(scan);
            for (ParquetFilter hint : late == null ? List.<ParquetFilter>of() : late) {
                source = IoInternals.prune(source, hint);
            }
            return Internals.claim(source.read(gpu));
        });
    }

    /** The scan's source with its columns and hints. */
    public static ParquetSource narrowed(Node.Scan scan) {
        ParquetSource source = scan.source().select(Schemas.names(scan.columns()));
        for (ParquetFilter hint : hints(scan)) {
            source = IoInternals.prune(source, hint);
        }
        return source;
    }

    private static List<ParquetFilter> hints(Node.Scan scan) {
        return scan.hints().stream()
                .map(hint -> ScanHints.toFilter(hint).orElseThrow())
                .toList();
    }
}
