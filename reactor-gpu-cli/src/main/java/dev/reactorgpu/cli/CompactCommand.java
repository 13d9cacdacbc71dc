package dev.reactorgpu.cli;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.iceberg.IcebergSink;
import dev.reactorgpu.iceberg.IcebergSource;
import dev.reactorgpu.io.CompactionResult;
import dev.reactorgpu.io.Compression;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import reactor.core.publisher.Mono;

@Command(name = "compact", description = "Merge a Parquet dataset's small files, also while it is written and read.")
final class CompactCommand extends BaseCommand {
    @Parameters(index = "0", paramLabel = "DATASET", description = "A folder, local or s3://, or iceberg:NAME.")
    String location = "";

    @Option(
            names = "--keep-replaced",
            paramLabel = "TIME",
            converter = TimeSpan.class,
            description = "How long running readers and followers can still read the replaced files (default: 1d).")
    @Nullable
    Duration keepReplaced;

    @Option(names = "--compression", paramLabel = "auto|none|snappy|zstd", description = "The codec (default: auto).")
    Compression compression = Compression.AUTO;

    @Option(
            names = "--max-file-size",
            paramLabel = "SIZE",
            converter = ByteSize.class,
            description = "The largest file (default: 256m). Files under half of it are merged.")
    @Nullable
    Long maxFileSize;

    @Mixin
    S3Flags s3 = new S3Flags();

    @Mixin
    CatalogOptions catalog = new CatalogOptions();

    @Override
    void run(GpuContext gpu, CommandLine command) {
        boolean isTable = CatalogOptions.namesTable(location);
        require(!IcebergSource.isMetadataFile(location), "A table is compacted by its name, with --catalog.");
        require(
                !isTable || keepReplaced == null,
                "A table keeps its replaced files until their snapshots expire, so --keep-replaced does not apply.");
        Input source = isTable
                ? new Input.Table(catalog.source(location, s3))
                : new Input.Files(ParquetSource.of(location).s3(s3.options()));
        // To the library a missing dataset has nothing to merge, but here it is most likely a typing error.
        source.schema().block();
        try (Job job = new Job(command, gpu)) {
            CompactionResult result = job.await(source, bar -> bar, isTable ? compactTable(gpu) : compactFolder(gpu));
            if (result.replacedFileCount() == 0) {
                job.print("There are no small files to merge.");
            } else {
                job.print(
                        "Merged %,d files into %,d (%,d rows, %s).",
                        result.replacedFileCount(),
                        result.newFileCount(),
                        result.rowCount(),
                        ByteSize.format(result.byteSize()));
            }
        }
    }

    private Mono<CompactionResult> compactTable(GpuContext gpu) {
        IcebergSink sink = catalog.sink(location, s3).compression(compression);
        return (maxFileSize == null ? sink : sink.maxFileSize(maxFileSize)).compact(gpu);
    }

    private Mono<CompactionResult> compactFolder(GpuContext gpu) {
        ParquetSink sink = ParquetSink.to(location).s3(s3.options()).compression(compression);
        sink = maxFileSize == null ? sink : sink.maxFileSize(maxFileSize);
        return keepReplaced == null ? sink.compact(gpu) : sink.compact(gpu, keepReplaced);
    }
}
