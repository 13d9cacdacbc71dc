package dev.reactorgpu.io.internal.format;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.storage.ReadBatch;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import dev.reactorgpu.io.internal.value.Malformed;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.OptionalLong;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/**
 * A file's checked footer, without the statistics that its writer is known to get wrong. The row groups' column chunks lie inside
 * the file and match the schema's leaves.
 */
public record Footer(
        StoredFile file, FileMetaData metadata, List<ParquetField> columns, long dataEnd, WriterFaults faults) {
    public static final int MAX_BYTES = 64 << 20;
    public static final int MAGIC_BYTES = 4;
    /** The footer's length and the closing magic. */
    public static final int TAIL_BYTES = 8;

    private static final int MAGIC = 0x31524150;
    private static final int ENCRYPTED_MAGIC = 0x45524150;
    private static final int FIRST_READ_BYTES = 32 << 10;

    public static Footer read(Storage storage, StoredFile file) {
        return read(storage, file, null);
    }

    /** Returns the buffer that the batch will fill with the file's end, which holds most footers. */
    public static ByteBuffer requestTail(ReadBatch batch, Storage storage, StoredFile file) {
        ByteBuffer tail = ByteBuffer.allocate(firstReadBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
        batch.add(storage, file, file.size() - tail.remaining(), tail);
        return tail;
    }

    private static int firstReadBytes(StoredFile file) {
        return (int) Math.min(file.size(), FIRST_READ_BYTES);
    }

    /** Takes the end of the file from {@link #requestTail}, or reads it if that is null. */
    public static Footer read(Storage storage, StoredFile file, @Nullable ByteBuffer fetched) {
        try {
            if (file.size() == 0) {
                throw new GpuException("the file is empty.");
            }
            ByteBuffer tail = fetched != null ? fetched : tail(storage, file, firstReadBytes(file));
            int magic = file.size() < MAGIC_BYTES + TAIL_BYTES ? 0 : tail.getInt(tail.limit() - MAGIC_BYTES);
            if (magic != MAGIC) {
                throw new GpuException(
                        magic == ENCRYPTED_MAGIC
                                ? "it is encrypted, which is not supported."
                                : "it does not end as a Parquet file does. It is truncated, or in another format.");
            }
            int length = tail.getInt(tail.limit() - TAIL_BYTES);
            long dataEnd = file.size() - TAIL_BYTES - length;
            Malformed.unless(length > 0 && dataEnd >= MAGIC_BYTES, "its footer is longer than the file");
            if (length > MAX_BYTES) {
                throw new GpuException("its footer has " + Sizes.format(length) + ", and the limit is "
                        + Sizes.format(MAX_BYTES) + ".");
            }
            if (length + TAIL_BYTES > tail.limit()) {
                tail = tail(storage, file, length + TAIL_BYTES);
            }
            FileMetaData metadata = parse(tail);
            List<ParquetField> columns = SchemaReader.read(metadata);
            check(metadata);
            WriterFaults faults = new WriterFaults(metadata);
            faults.removeUntrueStatistics(metadata.row_groups, columns);
            return new Footer(file, metadata, columns, dataEnd, faults);
        } catch (RuntimeException e) {
            throw Malformed.in(file.path(), e);
        }
    }

    /** Whether its version 2 pages are compressed even if they say that they are not. */
    public boolean hidesCompression() {
        return faults.hidesCompression();
    }

    /** It may be truncated or encrypted all the same. */
    public static boolean beginsAsParquet(Storage storage, StoredFile file) {
        ByteBuffer head = ByteBuffer.allocate(MAGIC_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        if (file.size() >= MAGIC_BYTES) {
            storage.read(file, List.of(new Storage.Range(0, head)));
        }
        return head.getInt(0) == MAGIC || head.getInt(0) == ENCRYPTED_MAGIC;
    }

    private static ByteBuffer tail(Storage storage, StoredFile file, int length) {
        ByteBuffer tail = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
        storage.read(file, List.of(new Storage.Range(file.size() - length, tail)));
        return tail;
    }

    /** Parses the footer at the end of a little-endian buffer. */
    public static FileMetaData parse(ByteBuffer file) {
        int length = file.getInt(file.limit() - TAIL_BYTES);
        ByteBuffer footer = file.slice(file.limit() - TAIL_BYTES - length, length);
        FileMetaData metadata = Thrift.read(new FileMetaData(), footer.duplicate());
        RawLogicalType.restore(metadata, footer);
        return metadata;
    }

    /** Some writers leave the file's total of rows 0, so it may be too low. */
    private static void check(FileMetaData metadata) {
        long leaves =
                metadata.schema.stream().skip(1).filter(SchemaReader::isLeaf).count();
        long rows = 0;
        for (RowGroup group : metadata.row_groups) {
            Malformed.unless(group.num_rows >= 0, "a row group has a negative number of rows");
            Malformed.unless(group.columns.size() == leaves, "a row group's columns do not match the schema");
            rows += group.num_rows;
        }
        Malformed.unless(rows >= metadata.num_rows, "its row groups have fewer rows than it claims");
    }

    public static ByteBuffer magic() {
        return ByteBuffer.allocate(MAGIC_BYTES).order(ByteOrder.LITTLE_ENDIAN).putInt(0, MAGIC);
    }

    /** The bytes that end a file. */
    public static ByteBuffer serialize(FileMetaData metadata) {
        byte[] bytes = Thrift.write(metadata);
        return ByteBuffer.allocate(bytes.length + TAIL_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(bytes)
                .putInt(bytes.length)
                .putInt(MAGIC)
                .flip();
    }

    public static @Nullable String value(FileMetaData metadata, String key) {
        return !metadata.isSetKey_value_metadata()
                ? null
                : metadata.key_value_metadata.stream()
                        .filter(entry -> entry.key.equals(key) && entry.isSetValue())
                        .map(entry -> entry.value)
                        .findFirst()
                        .orElse(null);
    }

    /** Where a chunk's first page is. Writers give a dictionary offset of 0 to mean that there is none. */
    public static long start(ColumnMetaData chunk) {
        boolean dictionaryFirst = chunk.dictionary_page_offset > 0
                && (chunk.dictionary_page_offset < chunk.data_page_offset || chunk.data_page_offset == 0);
        return dictionaryFirst ? chunk.dictionary_page_offset : chunk.data_page_offset;
    }

    /** A leaf's chunk in a row group that has rows, checked against the file and the schema. */
    public ColumnMetaData chunk(RowGroup group, ParquetField leaf) {
        ColumnChunk column = group.columns.get(leaf.leaf().index());
        if (column.isSetCrypto_metadata() || column.isSetEncrypted_column_metadata()) {
            throw new GpuException("it is encrypted, which is not supported.");
        } else if (column.isSetFile_path() && !column.file_path.isEmpty()) {
            throw new GpuException("its data is in another file, " + column.file_path + ".");
        }
        ColumnMetaData chunk = column.meta_data;
        Malformed.unless(chunk != null && chunk.type == leaf.leaf().type(), "a chunk does not match the schema");
        long start = start(chunk);
        Malformed.unless(
                start >= MAGIC_BYTES
                        && chunk.total_compressed_size > 0
                        && chunk.total_compressed_size <= dataEnd - start,
                "a chunk lies outside the file");
        Malformed.unless(
                leaf.repetition() == 0 ? chunk.num_values == group.num_rows : chunk.num_values >= group.num_rows,
                "a chunk's values do not match its row group's rows");
        return chunk;
    }

    /** Whether the statistics of a row group rule out any null in the column. */
    public static boolean hasNoNulls(RowGroup group, ParquetField leaf) {
        ColumnMetaData chunk = group.columns.get(leaf.leaf().index()).meta_data;
        return chunk != null && hasNoNulls(chunk);
    }

    public static boolean hasNoNulls(ColumnMetaData chunk) {
        return chunk.statistics != null && chunk.statistics.isSetNull_count() && chunk.statistics.null_count == 0;
    }

    /** How many data pages a chunk has, if the footer counts them. */
    public static OptionalLong dataPages(ColumnMetaData chunk) {
        return chunk.isSetEncoding_stats()
                ? OptionalLong.of(chunk.encoding_stats.stream()
                        .filter(pages -> pages.page_type != PageType.DICTIONARY_PAGE)
                        .mapToLong(pages -> pages.count)
                        .sum())
                : OptionalLong.empty();
    }
}
