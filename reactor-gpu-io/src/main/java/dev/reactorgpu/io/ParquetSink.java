package dev.reactorgpu.io;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.flow.ContextBoundary;
import dev.reactorgpu.io.internal.compaction.Compaction;
import dev.reactorgpu.io.internal.parquet.ParquetOutputFormat;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.write.OutputFormat;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.parquet.format.CompressionCodec;
import reactor.core.publisher.Mono;

/** Describes a Parquet dataset to write, in the Hive layout. It is immutable, and nothing is written before a subscription. */
public final class ParquetSink extends FileSink<ParquetSink> {
    /** So that cuDF can read any file whole. */
    private long maxFileValues = Integer.MAX_VALUE - 1;

    private ParquetSink(String root) {
        super(root);
    }

    private ParquetSink(ParquetSink other) {
        super(other);
        maxFileValues = other.maxFileValues;
    }

    /** The location is a local folder or {@code s3://bucket/prefix}. */
    public static ParquetSink to(String location) {
        return new ParquetSink(Locations.normalize(location));
    }

    public static ParquetSink to(Path folder) {
        return new ParquetSink(Locations.of(folder));
    }

    // Compiled programs link to these by their return type, which the inherited methods lose to erasure.

    @Override
    public ParquetSink partitionBy(String... columns) {
        return super.partitionBy(columns);
    }

    @Override
    public ParquetSink partitionBy(List<String> columns) {
        return super.partitionBy(columns);
    }

    @Override
    public ParquetSink mode(WriteMode writeMode) {
        return super.mode(writeMode);
    }

    @Override
    public ParquetSink compression(Compression codec) {
        return super.compression(codec);
    }

    @Override
    public ParquetSink maxFileSize(long bytes) {
        return super.maxFileSize(bytes);
    }

    @Override
    public ParquetSink maxFileRows(long rows) {
        return super.maxFileRows(rows);
    }

    @Override
    public ParquetSink maxOpenFiles(int count) {
        return super.maxOpenFiles(count);
    }

    @Override
    public ParquetSink s3(S3Options options) {
        return super.s3(options);
    }

    /** A subscriber for one write, for publishers that are not fluxes or that you subscribe to yourself. */
    public ParquetSubscriber subscriber() {
        return new ParquetSubscriber(this);
    }

    /** As {@link #compact(GpuContext, Duration)}, and keeps the replaced files for a day. */
    public Mono<CompactionResult> compact(GpuContext gpu) {
        return compact(gpu, Duration.ofDays(1));
    }

    /**
     * Merges the small files in each of the dataset's folders, at each subscription. It is safe beside writes and other compactions. The
     * sink's compression and limits on files apply, but not its keys or mode. An error or a cancel keeps the merges that were committed. The
     * result arrives on a thread that may block.
     *
     * @param keepReplaced how long running readers and lagging followers can still read the replaced files. It deletes those that were
     *     replaced longer ago
     */
    public Mono<CompactionResult> compact(GpuContext gpu, Duration keepReplaced) {
        if (keepReplaced.isNegative()) {
            throw new IllegalArgumentException("keepReplaced must not be negative, but is " + keepReplaced + ".");
        }
        return Compaction.run(Internals.engine(gpu), spec(), keepReplaced)
                .map(CompactionResult::new)
                .contextWrite(ContextBoundary::enter);
    }

    ParquetSink maxFileValues(long count) {
        ParquetSink copy = copy();
        copy.maxFileValues = count;
        return copy;
    }

    @Override
    ParquetSink copy() {
        return new ParquetSink(this);
    }

    @Override
    OutputFormat<?> format(Compression compression) {
        CompressionCodec codec = switch (compression) {
            case AUTO -> null;
            case NONE -> CompressionCodec.UNCOMPRESSED;
            case SNAPPY -> CompressionCodec.SNAPPY;
            case ZSTD -> CompressionCodec.ZSTD;
        };
        return new ParquetOutputFormat(codec, maxFileValues);
    }
}
