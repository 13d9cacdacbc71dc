package dev.reactorgpu.io.internal.parquet;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.io.internal.format.KeyMetadata;
import dev.reactorgpu.io.internal.listing.FileFormat;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import dev.reactorgpu.io.internal.write.ExistingFile;
import dev.reactorgpu.io.internal.write.OutputFormat;
import dev.reactorgpu.io.internal.write.RowGroupEncoder;
import dev.reactorgpu.io.internal.write.WritePlan;
import dev.reactorgpu.io.internal.write.WriteSpec;

/** Parquet for tables that have only a partition's stored columns. Its footers describe the dataset's keys all the same. */
public record PartitionFileFormat(ParquetOutputFormat options, KeyMetadata keys)
        implements OutputFormat<ParquetRowGroup> {
    @Override
    public FileFormat fileFormat() {
        return options.fileFormat();
    }

    @Override
    public ExistingFile readExisting(Storage storage, StoredFile file) {
        return options.readExisting(storage, file);
    }

    @Override
    public RowGroupEncoder<ParquetRowGroup> newEncoder(Engine engine, WriteSpec spec, WritePlan plan) {
        return options.newEncoder(engine, spec, plan, new FooterTemplate(plan, keys));
    }
}
