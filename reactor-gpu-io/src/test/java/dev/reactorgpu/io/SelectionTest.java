package dev.reactorgpu.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.io.internal.scan.Selections;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.io.TempDir;

/** A read of some rows gives just those, and leaves the other pages alone. */
class SelectionTest {
    private static final int ROWS = 1200;

    @TempDir
    Path folder;

    @OnBothBackends
    void randomSelectionsGiveTheirRowsInEveryLayout(BackendKind kind) throws IOException {
        try (Rig rig = Rig.open(kind)) {
            for (int seed = 0; seed < 16; seed++) {
                int layout = seed;
                Random random = new Random(seed);
                Path file = PagedFiles.write(
                        folder.resolve("f" + seed),
                        ROWS,
                        seed,
                        options -> options.withWriterVersion(
                                        (layout & 1) == 0 ? WriterVersion.PARQUET_1_0 : WriterVersion.PARQUET_2_0)
                                .withDictionaryEncoding((layout & 2) == 0)
                                .withDictionaryPageSize(400)
                                .withByteStreamSplitEncoding(layout % 3 == 0)
                                .withCompressionCodec(
                                        (layout & 4) == 0
                                                ? CompressionCodecName.ZSTD
                                                : CompressionCodecName.UNCOMPRESSED)
                                .withMinRowCountForPageSizeCheck(1)
                                .withPageSize(100 + random.nextInt(900))
                                .withPageRowCountLimit(30 + random.nextInt(300))
                                .withRowGroupRowCountLimit(500));
                ParquetSource source = ParquetSource.of((layout & 8) == 0 ? file : PagedFiles.withoutPageIndex(file));
                List<List<Object>> all = rig.rows(source.read(rig.gpu));
                for (int gap : new int[] {2, 20, 150, 600}) {
                    BitSet wanted = randomRows(random, gap);
                    assertThat(rig.rows(Selections.read(rig, source, wanted::get)))
                            .as("seed %d, rows %s", seed, wanted)
                            .isEqualTo(wanted.stream().mapToObj(all::get).toList());
                }
            }
        }
    }

    private static BitSet randomRows(Random random, int gap) {
        BitSet rows = new BitSet();
        for (int row = random.nextInt(gap); row < ROWS; row += random.nextInt(gap)) {
            int end = Math.min(ROWS, row + 1 + (random.nextInt(4) == 0 ? random.nextInt(gap) : 0));
            rows.set(row, end);
            row = end;
        }
        rows.set(ROWS - 1, random.nextBoolean());
        return rows;
    }
}
