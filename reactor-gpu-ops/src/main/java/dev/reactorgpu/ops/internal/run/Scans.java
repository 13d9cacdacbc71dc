package dev.reactorgpu.ops.internal.run;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.io.IoInternals;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.internal.expr.Schemas;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.plan.Node;
import dev.reactorgpu.ops.internal.plan.ScanHints;
import java.util.List;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What a plan asks of a Parquet source. */
final class Scans {
    private Scans() {}

    /** Counting the rows takes every footer, so it is left out where nothing depends on it. */
    static Mono<Node.Scan> describe(ParquetSource source, boolean countRows) {
        Mono<Double> rows = countRows
                ? IoInternals.estimate(source).map(estimate -> (double) estimate.rows())
                : Mono.just(Double.NaN);
        return source.schema().zipWith(rows, (schema, count) -> new Node.Scan(source, schema, List.of(), count));
    }

    static Flux<TableHandle> read(Node.Scan scan, GpuContext gpu) {
        ParquetSource source = scan.source().select(Schemas.names(scan.columns()));
        for (Term hint : scan.hints()) {
            source = IoInternals.prune(source, ScanHints.toFilter(hint).orElseThrow());
        }
        return Internals.claim(source.read(gpu));
    }
}
