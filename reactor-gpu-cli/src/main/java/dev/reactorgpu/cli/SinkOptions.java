package dev.reactorgpu.cli;

import dev.reactorgpu.io.Compression;
import dev.reactorgpu.io.CsvSink;
import dev.reactorgpu.io.FileSink;
import dev.reactorgpu.io.JsonSink;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.WriteMode;
import java.util.Arrays;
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

    FileSink<?> applyTo(FileSink<?> plain, SourceOptions input) {
        FileSink<?> sink = withoutLimits(plain, input);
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
