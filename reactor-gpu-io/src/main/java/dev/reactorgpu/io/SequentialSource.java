package dev.reactorgpu.io;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.filescan.FileDataset;
import dev.reactorgpu.io.internal.filescan.FileScan;
import dev.reactorgpu.io.internal.filescan.FileScanSpec;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A source of files that are read from front to back, in pieces that fit the budget.
 *
 * @param <S> the source's own class
 */
public abstract sealed class SequentialSource<S extends SequentialSource<S>> implements FileSource
        permits CsvSource, JsonSource, ArrowSource {
    final FileScanSpec spec;

    SequentialSource(FileScanSpec spec) {
        this.spec = spec;
    }

    /** A source of the same class. */
    abstract S with(FileScanSpec changed);

    @Override
    public S select(String... names) {
        return select(List.of(names));
    }

    @Override
    public S select(List<String> names) {
        return with(spec.withColumns(Names.distinct("select", names)));
    }

    @Override
    public S unionSchemas() {
        return with(spec.withSchema(spec.schema().withUnion()));
    }

    @Override
    public S schema(Schema schema) {
        return with(spec.withSchema(spec.schema().withDeclared(Types.normalize(schema))));
    }

    @Override
    public S partitionType(String column, ArrowType type) {
        return with(spec.withSchema(spec.schema().withKeyType(column, type)));
    }

    @Override
    public S unordered() {
        return with(spec.unordered());
    }

    @Override
    public S s3(S3Options options) {
        return with(spec.withStorages(options.settings));
    }

    @Override
    public Flux<GpuTable> read(GpuContext gpu) {
        return Internals.publish(FileScan.flux(Internals.engine(gpu), spec));
    }

    @Override
    public Mono<Schema> schema() {
        return FileDataset.open(spec, ReadSet.ListingListener.NONE).map(dataset -> dataset.schema(spec.columns()));
    }

    @Override
    public Mono<Long> byteSize() {
        return FileScan.inspect(() -> FileDataset.list(spec, ReadSet.ListingListener.NONE).stream()
                .mapToLong(file -> file.stored().size())
                .sum());
    }

    @Override
    public String toString() {
        return String.join(", ", spec.locations());
    }
}
