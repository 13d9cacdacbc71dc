package dev.reactorgpu.io.internal.parquet;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.io.internal.cudf.NvcompCompressor;
import dev.reactorgpu.io.internal.listing.FileFormat;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import dev.reactorgpu.io.internal.write.ExistingFile;
import dev.reactorgpu.io.internal.write.OutputFormat;
import dev.reactorgpu.io.internal.write.RowGroupEncoder;
import dev.reactorgpu.io.internal.write.WritePlan;
import dev.reactorgpu.io.internal.write.WriteSpec;
import org.apache.parquet.format.CompressionCodec;
import org.jspecify.annotations.Nullable;

/**
 * Parquet, with a sink's options.
 *
 * @param codec null to choose for each chunk
 * @param maxFileValues the most list elements, or bytes of text, in one column of a file
 */
public record ParquetOutputFormat(@Nullable CompressionCodec codec, long maxFileValues)
        implements OutputFormat<ParquetRowGroup> {
    @Override
    public FileFormat fileFormat() {
        return ParquetFormat.INSTANCE;
    }

    @Override
    public ExistingFile readExisting(Storage storage, StoredFile file) {
        return ExistingParquetFile.read(storage, file);
    }

    @Override
    public RowGroupEncoder<ParquetRowGroup> newEncoder(Engine engine, WriteSpec spec, WritePlan plan) {
        return newEncoder(engine, spec, plan, new FooterTemplate(plan));
    }

    ParquetEncoder newEncoder(Engine engine, WriteSpec spec, WritePlan plan, FooterTemplate footer) {
        return new ParquetEncoder(
                engine,
                spec,
                plan,
                this,
                footer,
                engine.backend().isGpu() ? new NvcompCompressor() : null,
                new CompressionLog(engine.counters(), spec.root()));
    }
}
