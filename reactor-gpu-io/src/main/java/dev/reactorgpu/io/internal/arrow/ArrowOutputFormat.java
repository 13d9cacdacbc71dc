package dev.reactorgpu.io.internal.arrow;

import dev.reactorgpu.internal.host.SchemaDifference;
import dev.reactorgpu.io.internal.block.BlockFormat;
import dev.reactorgpu.io.internal.block.BlockWriter;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.listing.FileFormat;
import java.util.List;
import java.util.Set;
import org.apache.arrow.compression.ZstdCompressionCodec;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.compression.NoCompressionCodec;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Arrow's IPC file format, with a sink's options. */
public record ArrowOutputFormat(boolean zstd) implements BlockFormat {
    @Override
    public FileFormat listing() {
        return ArrowFormat.INSTANCE;
    }

    @Override
    public Set<String> extensions() {
        return ArrowFormat.EXTENSIONS;
    }

    @Override
    public String extension() {
        return listing().extension();
    }

    @Override
    public BlockWriter newWriter(Schema columns, BufferAllocator allocator) {
        return new ArrowWriter(columns, zstd ? new ZstdCompressionCodec() : NoCompressionCodec.INSTANCE, allocator);
    }

    @Override
    public List<Field> columnsOf(InputFile file) {
        return ArrowFormat.columnsOf(file);
    }

    @Override
    public String difference(List<Field> added, List<Field> existing) {
        return SchemaDifference.between(ArrowFormat.byName(StoredFields.logical(added)), ArrowFormat.byName(existing));
    }
}
