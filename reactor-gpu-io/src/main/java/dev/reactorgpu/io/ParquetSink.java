package dev.reactorgpu.io;

import dev.reactorgpu.io.internal.parquet.ParquetOutputFormat;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.write.OutputFormat;
import java.nio.file.Path;
import java.util.List;
import org.apache.parquet.format.CompressionCodec;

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
