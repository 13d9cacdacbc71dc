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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What a plan asks of a Parquet source. */
final class Scans {
    private Scans() {}

    /** Counting the rows takes every footer. Where the query does not need the count, they are read only if they are few. */
    static Mono<Node.Scan> describe(ParquetSource source, boolean countRows) {
        return IoInternals.survey(source, countRows)
                .map(survey -> new Node.Scan(source, survey.schema(), List.of(), new Footers(survey)));
    }

    static Flux<TableHandle> read(Node.Scan scan, GpuContext gpu) {
        return read(scan, gpu, null);
    }

    /** @param late more hints, which others may add to at any time */
    static Flux<TableHandle> read(Node.Scan scan, GpuContext gpu, @Nullable List<ParquetFilter> late) {
        List<String> columns = Schemas.names(scan.columns());
        List<ParquetFilter> hints = scan.hints().stream()
                .map(hint -> ScanHints.toFilter(hint).orElseThrow())
                .toList();
        Optional<Survey> survey = scan.footers().survey();
        if (survey.isPresent()) {
            return IoInternals.read(
                    Internals.engine(gpu), survey.get(), columns, hints, late == null ? null : () -> late);
        }
        return Flux.defer(() -> {
            ParquetSource source = scan.source().select(columns);
            for (ParquetFilter hint : late == null
                    ? hints
                    : Stream.concat(hints.stream(), late.stream()).toList()) {
                source = IoInternals.prune(source, hint);
            }
            return Internals.claim(source.read(gpu));
        });
    }
}
