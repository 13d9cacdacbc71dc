package dev.reactorgpu.iceberg.internal.scan;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.reactorgpu.iceberg.internal.catalog.IcebergErrors;
import dev.reactorgpu.iceberg.internal.type.ArrowSchemas;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.dataset.TableFile;
import dev.reactorgpu.io.internal.scan.HostScan;
import dev.reactorgpu.io.internal.scan.ParquetScanSpec;
import dev.reactorgpu.io.internal.schema.FieldIdMapping;
import dev.reactorgpu.io.internal.storage.S3Settings;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.deletes.Deletes;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * The positions that delete files and deletion vectors remove from one data file. They are loaded when its rows are read, in the process
 * that reads them.
 *
 * @param dataFile its location, as the delete files spell it
 */
public record PositionDeletes(String dataFile, List<DeleteFile> files, S3Settings storages)
        implements TableFile.Deletes {
    /** The columns of a position delete file in Parquet. */
    public static final Schema SCHEMA = new Schema(DeleteSchemaUtil.pathPosSchema().columns().stream()
            .map(column -> ArrowSchemas.field(column, "a position delete file"))
            .toList());

    /** A bitmap takes at most about so many bytes for a position. */
    private static final int BYTES_FOR_POSITION = 2;

    private static final int BYTES_FOR_FILE = 1000;

    /** Each row group asks for its own part, and one delete file can name many data files. The values are never changed. */
    private static final Cache<Key, Map<String, PositionDeleteIndex>> LOADED = Caffeine.newBuilder()
            .maximumWeight(Runtime.getRuntime().maxMemory() / 16)
            .weigher(PositionDeletes::weight)
            .expireAfterAccess(Duration.ofMinutes(1))
            .build();

    private record Key(S3Settings storages, String location, long offset, long positions) {}

    private static int weight(Key key, Map<String, PositionDeleteIndex> byDataFile) {
        return (int) Math.min(
                Integer.MAX_VALUE, BYTES_FOR_POSITION * key.positions + (long) BYTES_FOR_FILE * byDataFile.size());
    }

    public static PositionDeleteIndex newIndex() {
        return Deletes.toPositionIndex(CloseableIterable.empty());
    }

    @Override
    public RowRanges liveRows(long position, int rows) {
        BitSet deleted = new BitSet();
        files.forEach(file ->
                load(file).forEachInRange(position, position + rows, row -> deleted.set((int) (row - position))));
        RowRanges live = new RowRanges();
        int from = 0;
        for (int next = deleted.nextSetBit(0); next >= 0; next = deleted.nextSetBit(from)) {
            live.add(from, next);
            from = deleted.nextClearBit(next);
        }
        return live.add(from, rows);
    }

    /** Adds all the positions to an index. It blocks. */
    public void addTo(PositionDeleteIndex index) {
        files.forEach(file -> index.merge(load(file)));
    }

    private PositionDeleteIndex load(DeleteFile file) {
        Key key = new Key(storages, file.location(), requireNonNullElse(file.contentOffset(), 0L), file.recordCount());
        return LOADED.get(
                        key,
                        unused -> IcebergErrors.guarded(
                                "read the deletes in " + file.location(),
                                () -> ContentFileUtil.isDV(file) ? readVector(file) : readRows(file)))
                .getOrDefault(dataFile, PositionDeleteIndex.empty());
    }

    private Map<String, PositionDeleteIndex> readVector(DeleteFile vector) {
        StoredFile stored = TableFiles.stored(vector, FileFormat.PUFFIN);
        byte[] bytes = new byte[Math.toIntExact(vector.contentSizeInBytes())];
        storages.apply(stored.path())
                .read(stored, List.of(new Storage.Range(vector.contentOffset(), ByteBuffer.wrap(bytes))));
        return Map.of(vector.referencedDataFile(), PositionDeleteIndex.deserialize(bytes, vector));
    }

    private Map<String, PositionDeleteIndex> readRows(DeleteFile file) {
        StoredFile stored = TableFiles.stored(file, FileFormat.PARQUET);
        Map<ByteBuffer, PositionDeleteIndex> byPath = new HashMap<>();
        HostScan.forEach(
                ParquetScanSpec.ofTable(
                        stored.path(),
                        SCHEMA,
                        new FieldIdMapping(Map.of(), Map.of(), null),
                        null,
                        List.of(new InputFile(storages.apply(stored.path()), stored, Map.of())),
                        storages),
                rows -> addRows(rows, byPath));
        return byPath.entrySet().stream()
                .collect(Collectors.toMap(
                        entry -> new String(ByteBuffers.toByteArray(entry.getKey()), StandardCharsets.UTF_8),
                        Map.Entry::getValue));
    }

    /** The rows are sorted by path, so few of them need a lookup. */
    private static void addRows(HostTable rows, Map<ByteBuffer, PositionDeleteIndex> byPath) {
        byte[] path = null;
        PositionDeleteIndex index = null;
        for (int row = 0; row < rows.rows(); row++) {
            byte[] own = rows.column(0).getBytes(row);
            if (index == null || !Arrays.equals(own, path)) {
                path = own;
                index = byPath.computeIfAbsent(ByteBuffer.wrap(own), unused -> newIndex());
            }
            index.delete(rows.column(1).getLong(row));
        }
    }
}
