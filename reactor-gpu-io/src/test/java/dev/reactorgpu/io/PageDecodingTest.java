package dev.reactorgpu.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.Pages;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A column that the GPU's kernels decline is still read, so these tests also check which decoder ran. */
class PageDecodingTest {
    private static final String DAMAGED = "host: unusual or damaged page";

    @TempDir
    Path folder;

    @OnBothBackends
    void everyCodecEncodingAndShapeMatchesParquetJava(BackendKind kind) throws IOException {
        try (Rig rig = Rig.open(kind)) {
            for (PageSamples sample : PageSamples.values()) {
                Path file = sample.write(folder, 4000);
                Schema schema = ParquetSource.of(file).schema().block();
                assertThat(rig.rows(ParquetSource.of(file).read(rig.gpu)))
                        .as(sample.name())
                        .isEqualTo(ParquetJava.read(file.toString(), schema));
            }
            assertThat(rig.gpu.stats().decodedColumns().keySet())
                    .isEqualTo(kind == BackendKind.GPU ? Set.of("kernels") : Set.of());
        }
    }

    @Test
    void aSlowerDecoderIsCountedWithItsReason() throws IOException {
        String message = "required int64 n; optional binary price (DECIMAL(9,0));";
        Path file = ParquetJava.write(
                folder.resolve("gzip.parquet"),
                message,
                options -> options.withCompressionCodec(CompressionCodecName.GZIP),
                100,
                (row, n) -> row.append("n", (long) n));
        try (Rig rig = Rig.open(BackendKind.GPU)) {
            assertThat(rig.rows(ParquetSource.of(file).select("n").read(rig.gpu)))
                    .hasSize(100);
            assertThat(rig.rows(ParquetSource.of(file).read(rig.gpu))).hasSize(100);
            assertThat(rig.gpu.stats().decodedColumns())
                    .isEqualTo(Map.of("cuDF: gzip or LZ4", 1L, "host: type", 1L, "host: with another column", 1L));
        }
    }

    /** Damage to a compressed page tries the decompressors, and damage to a stored one the levels and the values. */
    @Test
    void aDamagedPageGivesTheHostsAnswerOrTheRightOne() throws IOException {
        Random random = new Random(1);
        Set<Boolean> wereErrors = new HashSet<>();
        try (Rig gpu = Rig.open(BackendKind.GPU);
                Rig cpu = Rig.open(BackendKind.CPU)) {
            for (PageSamples sample : PageSamples.values()) {
                Path file = sample.write(folder, 210);
                byte[] whole = Files.readAllBytes(file);
                long refusedBefore = gpu.gpu.stats().decodedColumns().getOrDefault(DAMAGED, 0L);
                for (ColumnChunk column :
                        Datasets.footer(file.toString()).row_groups.get(0).columns) {
                    ColumnMetaData chunk = column.meta_data;
                    Files.write(file, whole);
                    Optional<List<List<Object>>> right = rowsOrError(cpu, file, chunk);
                    for (int round = 0; round < 5; round++) {
                        Files.write(file, damage(whole, chunk, random));
                        Optional<List<List<Object>>> expected = rowsOrError(cpu, file, chunk);
                        assertThat(rowsOrError(gpu, file, chunk))
                                .as("%s, %s, round %d", sample, chunk.path_in_schema, round)
                                .isIn(expected, right);
                        wereErrors.add(expected.isEmpty());
                    }
                }
                assertThat(gpu.gpu.stats().decodedColumns().get(DAMAGED)).isGreaterThan(refusedBefore);
            }
            assertThat(gpu.gpu.stats().decodedColumns()).containsOnlyKeys("kernels", DAMAGED);
        }
        assertThat(wereErrors).containsExactlyInAnyOrder(true, false);
    }

    /** Changes a byte of a page's body, often near its start, where the headers, the tables and the levels are. */
    private static byte[] damage(byte[] whole, ColumnMetaData chunk, Random random) {
        long start = random.nextInt(3) == 0 ? Footer.start(chunk) : chunk.data_page_offset;
        ByteBuffer page = ByteBuffer.wrap(whole).position((int) start);
        int size = Math.min(Pages.readHeader(page).compressed_page_size, random.nextBoolean() ? 40 : Integer.MAX_VALUE);
        byte[] damaged = whole.clone();
        if (size > 0) {
            int at = page.position() + random.nextInt(size);
            damaged[at] = (byte) (random.nextBoolean() ? random.nextInt() : damaged[at] ^ (1 << random.nextInt(8)));
        }
        return damaged;
    }

    private static Optional<List<List<Object>>> rowsOrError(Rig rig, Path file, ColumnMetaData chunk) {
        try {
            return Optional.of(rig.rows(
                    ParquetSource.of(file).select(chunk.path_in_schema.get(0)).read(rig.gpu)));
        } catch (DatasetException e) {
            assertThat(e).hasMessageContaining(file.toString());
            return Optional.empty();
        }
    }
}
