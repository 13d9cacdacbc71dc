package dev.reactorgpu.io.internal.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DeviceMemoryBuffer;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.cudf.PinnedPool;
import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.value.Malformed;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Decodes the columns of a {@link PageTable} in stages, each over all their pages at once: it decompresses, measures,
 * allocates, and writes levels and then values. The host has read the pages' headers already, so this waits for the stream
 * twice where cuDF's reader waits dozens of times, and no kernel has to walk through a whole chunk on one thread.
 */
final class PageKernels {
    static final Program DECOMPRESSION = new Program(
            PageKernels.class,
            "block.cu",
            "pages.cu",
            "copies.cu",
            "snappy.cu",
            "fse.cu",
            "huffman.cu",
            "sequences.cu",
            "xxhash.cu",
            "decompress.cu");
    static final Program DECODING = new Program(
            PageKernels.class, "block.cu", "pages.cu", "runs.cu", "deltas.cu", "text.cu", "levels.cu", "values.cu");

    private static final int WARPS_IN_BLOCK = 8;

    private final PageTable table;
    private final long arena;
    private final long structures;

    private PageKernels(PageTable table, long arena, long structures) {
        this.table = table;
        this.arena = arena;
        this.structures = structures;
    }

    /**
     * @param owner closes the columns
     * @throws Malformed if a page is
     */
    static List<ColumnVector> decode(PinnedPool.Place file, PageTable table, int rows, Owned owner) {
        if (table.columns().isEmpty()) {
            return List.of();
        }
        try (Owned scratch = new Owned()) {
            DeviceMemoryBuffer arena = scratch.add(Launches.allocate(table.arenaBytes()));
            DeviceMemoryBuffer structures = scratch.add(Launches.upload(table.words()));
            upload(file, table.chunks(), arena);
            PageKernels kernels = new PageKernels(table, arena.getAddress(), structures.getAddress());
            kernels.decompress();
            kernels.measure();

            MeasuredColumns measured =
                    new MeasuredColumns(table, Launches.download(structures, 0, table.headWords()), rows);
            List<ColumnBuffers> outputs = new ArrayList<>();
            for (PageTable.Column column : table.columns()) {
                outputs.add(scratch.add(new ColumnBuffers(column, measured, scratch)));
            }
            DeviceMemoryBuffer head = scratch.add(Launches.upload(measured.head()));
            kernels.launch("write_levels", head.getAddress());
            kernels.launch("write_values", head.getAddress());
            MeasuredColumns.requireNoFaults(Launches.download(head, 0, 1)[0]);
            return outputs.stream().map(output -> owner.add(output.finish())).toList();
        }
    }

    /** Copies neighbouring chunks as one. */
    private static void upload(PinnedPool.Place file, List<StoredChunk> stored, DeviceMemoryBuffer arena) {
        List<StoredChunk> chunks = stored.stream()
                .sorted(Comparator.comparingLong(StoredChunk::start))
                .toList();
        for (int i = 0; i < chunks.size(); ) {
            long start = chunks.get(i).start();
            long size = 0;
            while (i < chunks.size() && chunks.get(i).start() == start + size) {
                size += chunks.get(i++).metadata().total_compressed_size;
            }
            arena.copyFromHostBufferAsync(start, file.buffer(), file.offset() + start, size, Cuda.DEFAULT_STREAM);
        }
    }

    private long pages() {
        return structures + 8L * table.headWords();
    }

    private void decompress() {
        int count = table.zstdBlocks();
        if (count > 0) {
            long blocks = structures + 8L * table.firstBlockWord();
            DECOMPRESSION.launchBlocks(
                    "decode_entropy",
                    2L * ((count + WARPS_IN_BLOCK - 1) / WARPS_IN_BLOCK),
                    arena,
                    structures,
                    blocks,
                    count);
            DECOMPRESSION.launchBlocks("decompress_zstd", table.pageCount(), arena, structures, pages(), blocks);
        }
        if (table.hasSnappy()) {
            DECOMPRESSION.launchBlocks("decompress_snappy", table.pageCount(), arena, structures, pages());
        }
    }

    private void measure() {
        launch("measure_levels", structures);
        launch("measure_values", structures);
        if (table.hasDictionaryText()) {
            launch("measure_dictionary_text", structures);
        }
    }

    private void launch(String kernel, long head) {
        DECODING.launchBlocks(
                kernel, table.pageCount(), arena, head, head + 8, head + 8L * table.firstNodeWord(), pages());
    }
}
