package dev.reactorgpu.cli;

import dev.reactorgpu.iceberg.IcebergSink;
import dev.reactorgpu.iceberg.IcebergSource;
import dev.reactorgpu.io.Compression;
import dev.reactorgpu.io.CsvSink;
import dev.reactorgpu.io.DataFormat;
import dev.reactorgpu.io.FileSink;
import dev.reactorgpu.io.JsonSink;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.WriteMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** How to write a dataset. */
final class SinkOptions {

    @Option(
            names = "--mode",
            paramLabel = "MODE",
            converter = ModeConverter.class,
            description = "For existing data: error (default), append, overwrite or overwrite-partitions.")
    WriteMode mode = WriteMode.ERROR;

    @Option(
            names = "--compression",
            paramLabel = "auto|none|snappy|gzip|zstd",
            description = "The codec (default: auto). Snappy is for Parquet, and gzip for CSV and JSON lines.")
    Codec compression = Codec.AUTO;

    @Option(
            names = "--max-file-size",
            paramLabel = "SIZE",
            converter = ByteSize.class,
            description = "The largest file (default: 256m).")
    @Nullable
    Long maxFileSize;

    @Option(
            names = "--max-open-files",
            paramLabel = "N",
            description = "The most output files open at once (default: 32).")
    @Nullable
    Integer maxOpenFiles;

    @Option(
            names = "--upsert-by",
            split = ",",
            paramLabel = "COLUMN",
            description = "In an Iceberg table, replace the rows that have the same values of these.")
    List<String> upsertKeys = new ArrayList<>();

    @Option(
            names = "--table-property",
            paramLabel = "KEY=VALUE",
            description = "For a new Iceberg table, such as format-version=3. It may be repeated.")
    Map<String, String> tableProperties = new LinkedHashMap<>();

    /** The library's codecs, and gzip. */
    enum Codec {
        AUTO,
        NONE,
        SNAPPY,
        GZIP,
        ZSTD
    }

    static final class ModeConverter implements CommandLine.ITypeConverter<WriteMode> {
        @Override
        public WriteMode convert(String text) {
            return Arrays.stream(WriteMode.values())
                    .filter(mode -> mode.name().replace('_', '-').equalsIgnoreCase(text))
                    .findFirst()
                    .orElseThrow(() -> new CommandLine.TypeConversionException(
                            "'" + text + "' is not error, append, overwrite or overwrite-partitions"));
        }
    }

    Output open(String target, FormatOptions format, List<String> partitions, SourceOptions input) {
        if (!CatalogOptions.namesTable(target)) {
            return format.applyTo(folder(target, format.format, input)).partitionBy(partitions)::write;
        } else if (format.format != DataFormat.PARQUET || compression == Codec.GZIP) {
            throw input.usage("An Iceberg table is written as Parquet, with Snappy, Zstd or no codec.");
        }
        IcebergSink sink = input.catalog
                .sink(target, input.s3)
                .partitionBy(partitions)
                .tableProperties(tableProperties)
                .compression(Compression.valueOf(compression.name()));
        sink = upsertKeys.isEmpty() ? sink : sink.upsertBy(upsertKeys);
        sink = mode == WriteMode.ERROR ? sink : sink.mode(mode);
        sink = maxFileSize == null ? sink : sink.maxFileSize(maxFileSize);
        return (maxOpenFiles == null ? sink : sink.maxOpenFiles(maxOpenFiles))::write;
    }

    String requireFolder(String target, SourceOptions input) {
        if (CatalogOptions.namesTable(target) || IcebergSource.isMetadataFile(target)) {
            throw input.usage(
                    CatalogOptions.namesTable(target)
                            ? target + " is a table, and this output must be a folder."
                            : target + " is a table's metadata file. Write to the table by its name, with --catalog.");
        }
        return target;
    }

    FileSink<?> folder(String target, DataFormat format, SourceOptions input) {
        if (!upsertKeys.isEmpty() || !tableProperties.isEmpty()) {
            throw input.usage("--upsert-by and --table-property need a table as the output: iceberg:NAME.");
        }
        FileSink<?> sink = withoutLimits(format.sink(requireFolder(target, input)), input);
        sink = maxFileSize == null ? sink : sink.maxFileSize(maxFileSize);
        return maxOpenFiles == null ? sink : sink.maxOpenFiles(maxOpenFiles);
    }

    /** For a second output, which the limits on files do not apply to. */
    FileSink<?> withoutLimits(FileSink<?> plain, SourceOptions input) {
        FileSink<?> sink = plain.s3(input.s3()).mode(mode);
        if (compression == Codec.SNAPPY && !(sink instanceof ParquetSink)) {
            throw input.usage("--compression snappy is only for Parquet.");
        } else if (compression != Codec.GZIP) {
            return sink.compression(Compression.valueOf(compression.name()));
        } else if (sink instanceof CsvSink csv) {
            return csv.gzip();
        } else if (sink instanceof JsonSink json) {
            return json.gzip();
        }
        throw input.usage("--compression gzip is only for CSV and JSON lines. Choose zstd.");
    }
}
