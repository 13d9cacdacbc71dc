package dev.reactorgpu.io.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.io.internal.cudf.CudfSchema;
import dev.reactorgpu.io.internal.cudf.PageTable;
import dev.reactorgpu.io.internal.cudf.StoredChunk;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.schema.Binding;
import dev.reactorgpu.io.internal.storage.ReadBatch;
import dev.reactorgpu.io.internal.value.Malformed;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Fetches the wanted chunks of some row groups into pinned memory, as one Parquet file for the device to decode. */
final class DeviceRead implements HostTask<TableHandle> {
    private final ParquetScan scan;
    private final List<RowGroupRead> rowGroups;
    private final DecodePlan footerPlan;
    private @Nullable Resource claim;

    /**
     * What the page headers show.
     *
     * @param pages those of the columns that the plan gives to the kernels
     * @param decodedBytes a better estimate than the footers'
     */
    record Fetched(DecodePlan plan, PageTable pages, long decodedBytes) {}

    DeviceRead(ParquetScan scan, List<RowGroupRead> rowGroups, DecodePlan footerPlan) {
        this.scan = scan;
        this.rowGroups = rowGroups;
        this.footerPlan = footerPlan;
    }

    private long storedBytes() {
        return rowGroups.stream().mapToLong(RowGroupRead::storedBytes).sum();
    }

    @Override
    public boolean tryStart(boolean first) {
        claim = scan.engine().readBudget().claim(storedBytes(), first);
        return claim != null;
    }

    @Override
    public Result<TableHandle> run() {
        Engine engine = scan.engine();
        ByteBuffer footer = CudfSchema.footer(
                rowGroups.get(0).layout().stored(),
                rowGroups.stream()
                        .map(rowGroup -> new CudfSchema.RowGroupChunks(rowGroup.metadata().num_rows, rowGroup.chunks()))
                        .toList());
        long dataEnd = Footer.MAGIC_BYTES + storedBytes();
        try (Owned owned = new Owned()) {
            ArrowBuf file = owned.add(engine.transferBuffer(dataEnd + footer.remaining()));
            file.setBytes(0, Footer.magic());
            file.setBytes(dataEnd, footer);
            fetch(file);
            engine.counters().add(Counter.BYTES_READ, storedBytes());
            Fetched fetched = survey(file, dataEnd);
            if (!fetched.plan().isOnDevice()) {
                return Result.then(scan.readOnHost(rowGroups, fetched.plan()));
            }
            DeviceDecode decode = new DeviceDecode(scan, rowGroups, file, fetched, requireNonNull(claim));
            if (!DeviceDecode.fits(decode.estimate(), engine)) {
                return Result.then(smaller(scan, rowGroups));
            }
            claim = null;
            return owned.handOver(Result.then(decode));
        }
    }

    /** Ways to read the same rows with less device memory. */
    static List<Task<TableHandle>> smaller(ParquetScan scan, List<RowGroupRead> rowGroups) {
        int half = rowGroups.size() / 2;
        return half == 0
                ? List.of(scan.readOnHost(rowGroups, DecodePlan.all(rowGroups, DecodeRoute.LARGER_THAN_BUDGET)))
                : List.of(
                        scan.readAlike(rowGroups.subList(0, half)),
                        scan.readAlike(rowGroups.subList(half, rowGroups.size())));
    }

    /** The chunks lie one after the other. Neighbours in a row group are fetched as one range. */
    private void fetch(ArrowBuf target) {
        ReadBatch reads = new ReadBatch();
        long at = Footer.MAGIC_BYTES;
        for (RowGroupRead rowGroup : rowGroups) {
            List<ColumnMetaData> chunks = rowGroup.chunks();
            for (int i = 0; i < chunks.size(); ) {
                long start = Footer.start(chunks.get(i));
                long size = 0;
                while (i < chunks.size()
                        && Footer.start(chunks.get(i)) == start + size
                        && size + chunks.get(i).total_compressed_size < DecodePlan.LARGEST_CHUNK) {
                    size += chunks.get(i++).total_compressed_size;
                }
                reads.add(rowGroup.file().storage(), rowGroup.file().stored(), start, Buffers.view(target, at, (int)
                        size));
                at += size;
            }
        }
        reads.run();
    }

    private Fetched survey(ArrowBuf file, long fetchedBytes) {
        List<Binding> stored = rowGroups.get(0).layout().stored();
        PageTable pages = new PageTable(fetchedBytes);
        try {
            List<List<StoredChunk>> byLeaf = chunks(file);
            long bytes = decodedBytes(byLeaf);
            List<List<List<StoredChunk>>> byColumn = new ArrayList<>();
            int leaf = 0;
            for (Binding column : stored) {
                byColumn.add(byLeaf.subList(leaf, leaf += (int) column.leaves().count()));
            }
            DecodePlan plan = footerPlan.withPages(rowGroups, byColumn, DeviceDecode.needsParts(bytes, scan.engine()));
            plan.columnsOf(DecodeRoute.Decoder.KERNELS).forEach(i -> pages.add(stored.get(i), byColumn.get(i)));
            return new Fetched(plan, pages, bytes);
        } catch (Malformed e) {
            return new Fetched(DecodePlan.all(rowGroups, DecodeRoute.UNUSUAL_PAGE), pages, 0);
        }
    }

    /** For each leaf, its chunks. */
    private List<List<StoredChunk>> chunks(ArrowBuf file) {
        List<Binding> leaves = rowGroups.get(0).layout().leaves();
        List<List<StoredChunk>> chunks = new ArrayList<>();
        leaves.forEach(leaf -> chunks.add(new ArrayList<>()));
        long at = Footer.MAGIC_BYTES;
        for (RowGroupRead rowGroup : rowGroups) {
            for (int i = 0; i < leaves.size(); i++) {
                ColumnMetaData chunk = rowGroup.chunks().get(i);
                ByteBuffer bytes = Buffers.view(file, at, (int) chunk.total_compressed_size);
                List<StoredChunk.Page> pages = PageHeaderCheck.pages(
                        bytes, chunk, leaves.get(i).node(), rowGroup.footer().hidesCompression());
                chunks.get(i).add(new StoredChunk(chunk, at, rowGroup.metadata().num_rows, pages));
                at += chunk.total_compressed_size;
            }
        }
        return chunks;
    }

    private long decodedBytes(List<List<StoredChunk>> byLeaf) {
        return rowGroups.stream().mapToLong(RowGroupRead::wholeDecodedBytes).sum()
                + byLeaf.stream()
                        .flatMap(List::stream)
                        .filter(chunk -> chunk.metadata().type == Type.BYTE_ARRAY
                                && RowGroupRead.textBytes(chunk.metadata()) < 0)
                        .mapToLong(PageHeaderCheck::dictionaryText)
                        .sum();
    }

    @Override
    public void close() {
        if (claim != null) {
            claim.close();
        }
    }
}
