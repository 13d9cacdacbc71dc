package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.internal.cudf.Nvrtc;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.io.internal.cudf.CudfSchema;
import dev.reactorgpu.io.internal.cudf.PageTable;
import dev.reactorgpu.io.internal.cudf.StoredChunk;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.scan.DecodeRoute.Decoder;
import dev.reactorgpu.io.internal.schema.Binding;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;

/**
 * The route of each stored column of some row groups on the GPU backend. The footers give a first plan, and the page headers
 * may slow it down. The kernels and cuDF can share a batch, while the host decodes all of its columns or none.
 */
record DecodePlan(List<DecodeRoute> routes) {
    static final long LARGEST_CHUNK = Integer.MAX_VALUE - 1;

    private static final Set<CompressionCodec> CUDF_CODECS =
            EnumSet.of(CompressionCodec.GZIP, CompressionCodec.LZ4_RAW);

    /** The host leaves out pages without wanted rows. That beats the device while it leaves out about this many for each. */
    private static final int SPARSE = 16;

    /** The row groups have one layout. */
    static DecodePlan ofFooters(List<RowGroupRead> rowGroups, Engine engine) {
        List<Binding> stored = rowGroups.get(0).layout().stored();
        for (RowGroupRead rowGroup : rowGroups) {
            if (isSparse(rowGroup)) {
                return all(rowGroups, DecodeRoute.FEW_ROWS);
            } else if (!fitsBudgets(rowGroup, engine)) {
                return all(rowGroups, DecodeRoute.LARGER_THAN_BUDGET);
            }
        }
        List<DecodeRoute> routes = new ArrayList<>();
        int leaf = 0;
        for (Binding column : stored) {
            int from = leaf;
            int to = leaf += (int) column.leaves().count();
            List<ColumnMetaData> chunks = rowGroups.stream()
                    .flatMap(rowGroup -> rowGroup.chunks().subList(from, to).stream())
                    .toList();
            routes.add(route(column, chunks, rowGroups));
        }
        return of(routes);
    }

    /** For a reason that holds for every column. */
    static DecodePlan all(List<RowGroupRead> rowGroups, DecodeRoute route) {
        return new DecodePlan(
                Collections.nCopies(rowGroups.get(0).layout().stored().size(), route));
    }

    private static DecodePlan of(List<DecodeRoute> routes) {
        boolean onHost = routes.stream().anyMatch(route -> route.decoder == Decoder.HOST);
        return new DecodePlan(routes.stream()
                .map(route -> onHost && route.decoder != Decoder.HOST ? DecodeRoute.OTHER_COLUMN : route)
                .toList());
    }

    private static boolean isSparse(RowGroupRead rowGroup) {
        RowRanges selection = rowGroup.selection();
        return selection != null
                && selection.size() < SPARSE
                && selection.rows() * SPARSE < rowGroup.metadata().num_rows;
    }

    private static boolean fitsBudgets(RowGroupRead rowGroup, Engine engine) {
        return rowGroup.chunks().stream()
                        .allMatch(chunk -> Math.max(chunk.num_values, chunk.total_compressed_size) < LARGEST_CHUNK)
                && rowGroup.storedBytes() <= engine.readBudget().limit()
                && DeviceDecode.fits(DeviceDecode.estimate(List.of(rowGroup), rowGroup.wholeDecodedBytes()), engine);
    }

    private static DecodeRoute route(Binding column, List<ColumnMetaData> chunks, List<RowGroupRead> rowGroups) {
        if (!column.isExact()) {
            return DecodeRoute.CONVERSION;
        } else if (!column.leaves().allMatch(CudfSchema::canDecode)) {
            return DecodeRoute.HOST_TYPE;
        } else if (!chunks.stream()
                .allMatch(chunk -> PageTable.knows(chunk.codec) || CUDF_CODECS.contains(chunk.codec))) {
            return DecodeRoute.HOST_CODEC;
        } else if (!chunks.stream().allMatch(chunk -> PageTable.knows(chunk.codec))) {
            return inCudf(DecodeRoute.CUDF_CODEC, column, rowGroups);
        } else if (!column.leaves().allMatch(PageTable::knows)) {
            return inCudf(DecodeRoute.CUDF_TYPE, column, rowGroups);
        }
        return DecodeRoute.KERNELS;
    }

    private static DecodeRoute inCudf(DecodeRoute route, Binding column, List<RowGroupRead> rowGroups) {
        boolean hasNoNulls = rowGroups.stream()
                .allMatch(rowGroup ->
                        column.leaves().allMatch(leaf -> Footer.hasNoNulls(rowGroup.metadata(), leaf.node())));
        if (!hasNoNulls && column.narrowsNullability()) {
            return DecodeRoute.UNEXPECTED_NULLS;
        }
        return !hasNoNulls && CudfSchema.mishandlesNulls(column) ? DecodeRoute.UNSAFE_FOR_CUDF : route;
    }

    /**
     * Takes the fetched pages into account. The first call blocks, to look for NVRTC.
     *
     * @param chunks for each column, for each of its leaves, the chunks
     * @param inParts whether the rows are too many for one batch
     */
    DecodePlan withPages(List<RowGroupRead> rowGroups, List<List<List<StoredChunk>>> chunks, boolean inParts) {
        boolean compiles = Nvrtc.isUsableOrWarn("Parquet is decoded by cuDF alone, which is slower.");
        List<DecodeRoute> revised = new ArrayList<>();
        for (int i = 0; i < routes.size(); i++) {
            DecodeRoute route = routes.get(i);
            if (route == DecodeRoute.KERNELS
                    && (inParts || !compiles || !chunks.get(i).stream().allMatch(PageTable::fits))) {
                DecodeRoute reason = inParts
                        ? DecodeRoute.LARGER_THAN_BATCH
                        : compiles ? DecodeRoute.PAGE_LIMITS : DecodeRoute.NO_NVRTC;
                route = inCudf(reason, rowGroups.get(0).layout().stored().get(i), rowGroups);
            }
            boolean isUnsafe = route.decoder == Decoder.CUDF
                    && !chunks.get(i).stream().flatMap(List::stream).allMatch(PageHeaderCheck::suitsCudf);
            revised.add(isUnsafe ? DecodeRoute.UNSAFE_FOR_CUDF : route);
        }
        return of(revised);
    }

    boolean isOnDevice() {
        return !routes.isEmpty() && routes.get(0).decoder != Decoder.HOST;
    }

    /** The positions of the columns that a decoder gets. */
    List<Integer> columnsOf(Decoder decoder) {
        return IntStream.range(0, routes.size())
                .filter(i -> routes.get(i).decoder == decoder)
                .boxed()
                .toList();
    }

    /** Counts each column once for each row group. */
    void count(List<RowGroupRead> rowGroups, Engine engine) {
        routes.forEach(route -> engine.counters().addDecodedColumns(route.label, rowGroups.size()));
    }
}
