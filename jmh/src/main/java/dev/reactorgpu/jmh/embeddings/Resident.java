package dev.reactorgpu.jmh.embeddings;

import static dev.reactorgpu.ops.Expr.col;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.Frame;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import reactor.core.publisher.Flux;

/** A mixture's rows on the device. Their id is their number as an int64, as it is for PyTorch. */
final class Resident implements Resource {
    private final List<GpuTable> tables;

    Resident(Path folder, GpuContext gpu) {
        tables = requireNonNull(Frame.scan(ParquetSource.of(folder))
                .select(
                        col(Mixture.ID)
                                .substring(5, 12)
                                .cast(new ArrowType.Int(64, true))
                                .as(Mixture.ID),
                        col(Mixture.VECTOR))
                .toFlux(gpu)
                .as(GpuFlux.use(read -> read.map(GpuTable::share)))
                .collectList()
                .block());
    }

    /** Each subscription gets new handles. */
    Flux<GpuTable> tables() {
        return Flux.fromIterable(tables).map(GpuTable::share);
    }

    Frame frame() {
        return Frame.from(tables(), tables.get(0).schema());
    }

    @Override
    public void close() {
        tables.forEach(GpuTable::close);
    }
}
