package dev.reactorgpu.io;

import static dev.reactorgpu.internal.util.Counter.ROWS_READ;
import static dev.reactorgpu.internal.util.Counter.ROWS_SKIPPED_BY_BLOOM_FILTER;
import static dev.reactorgpu.internal.util.Counter.ROWS_SKIPPED_BY_DICTIONARY;
import static dev.reactorgpu.internal.util.Counter.ROWS_SKIPPED_BY_PAGE_INDEX;
import static dev.reactorgpu.internal.util.Counter.UNUSABLE_INDEXES;
import static dev.reactorgpu.io.ParquetFilter.eq;
import static dev.reactorgpu.io.ParquetFilter.isNotNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.io.internal.format.Thrift;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.PageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Skipping by bloom filters, dictionaries and page indexes never changes an answer. */
class PruningTest {
    private static final int ROWS = 1500;
    private static final List<String> COLUMNS =
            List.of("id", "small", "unsigned", "real", "single", "word", "text", "flag", "price", "cents", "time");

    @TempDir
    Path folder;

    private Path write(int layout) throws IOException {
        return PagedFiles.write(
                folder.resolve("f" + layout),
                ROWS,
                layout,
                options -> options.withWriterVersion(
                                (layout & 1) == 0 ? WriterVersion.PARQUET_1_0 : WriterVersion.PARQUET_2_0)
                        .withDictionaryEncoding((layout & 2) == 0)
                        .withBloomFilterEnabled(layout != 0)
                        .withMaxBloomFilterBytes(layout == 2 ? 1 << 15 : 1 << 10)
                        .withColumnIndexTruncateLength(layout == 3 ? 22 : 64)
                        .withMinRowCountForPageSizeCheck(1)
                        .withPageSize(300)
                        .withPageRowCountLimit(25)
                        .withRowGroupRowCountLimit(500));
    }

    private Path withNothingToSkipBy(Path file) throws IOException {
        Path copy = PagedFiles.withoutPageIndex(Files.copy(file, folder.resolve("bare-" + file.getFileName())));
        return PagedFiles.editChunks(copy, chunk -> {
            chunk.meta_data.unsetStatistics();
            chunk.meta_data.setBloom_filter_offset(0);
            chunk.meta_data.setEncoding_stats(List.of(new PageEncodingStats(PageType.DATA_PAGE, Encoding.PLAIN, 1)));
        });
    }

    private static Object literal(String column, Random random) {
        int near = random.nextInt(4) == 0 ? 0 : random.nextInt(90) - 14;
        return switch (column) {
            case "id" -> random.nextInt(ROWS);
            case "unsigned" -> Integer.toUnsignedLong(near);
            case "real", "single" -> random.nextInt(8) == 0 ? Double.NaN : near / 4.0;
            case "word" -> "w" + near;
            case "text" -> "https://example.com/" + random.nextInt(ROWS / 7) + "/" + random.nextInt(1000);
            case "flag" -> random.nextBoolean();
            case "price", "cents" -> BigDecimal.valueOf(250L * near + random.nextInt(8) / 7, 3);
            case "time" -> Instant.ofEpochSecond(near);
            default -> near;
        };
    }

    private static ParquetFilter randomFilter(Random random, int depth) {
        String column = COLUMNS.get(random.nextInt(COLUMNS.size()));
        Object value = literal(column, random);
        return switch (random.nextInt(depth == 0 ? 10 : 16)) {
            case 0, 1, 2 -> eq(column, value);
            case 3 -> ParquetFilter.ne(column, value);
            case 4 -> ParquetFilter.lt(column, value);
            case 5 -> ParquetFilter.ge(column, value);
            case 6, 7 ->
                ParquetFilter.in(
                        column,
                        Stream.generate(() -> literal(column, random)).limit(3).toList());
            case 8 -> ParquetFilter.isNull(column);
            case 9 -> isNotNull(column);
            case 10, 11, 12 -> randomFilter(random, depth - 1).or(randomFilter(random, depth - 1));
            default -> randomFilter(random, depth - 1).and(randomFilter(random, depth - 1));
        };
    }

    @OnBothBackends
    void randomFiltersGiveTheRowsOfAFileWithNothingToSkipBy(BackendKind kind) throws IOException {
        try (Rig rig = Rig.open(kind)) {
            for (int layout = 0; layout < 4; layout++) {
                Path file = write(layout);
                ParquetSource indexed = ParquetSource.of(file).select("id", "word", "tags");
                ParquetSource bare = ParquetSource.of(withNothingToSkipBy(file)).select("id", "word", "tags");
                Random random = new Random(layout);
                for (int i = 0; i < 100; i++) {
                    ParquetFilter filter = randomFilter(random, 2);
                    assertThat(rig.rows(indexed.filter(filter).read(rig.gpu)))
                            .as("layout %d, %s", layout, filter.condition)
                            .isEqualTo(rig.rows(bare.filter(filter).read(rig.gpu)));
                }
            }
            assertThat(List.of(ROWS_SKIPPED_BY_BLOOM_FILTER, ROWS_SKIPPED_BY_DICTIONARY, ROWS_SKIPPED_BY_PAGE_INDEX))
                    .allMatch(counter -> CountedRead.total(rig, counter) > 0);
            assertThat(CountedRead.total(rig, UNUSABLE_INDEXES)).isZero();
        }
    }

    private static ColumnChunk chunk(Path file, String column) throws IOException {
        return Datasets.footer(file.toString()).row_groups.get(1).columns.get(COLUMNS.indexOf(column));
    }

    /** The edit must not make the index longer. */
    private Path withColumnIndex(Path file, String column, Consumer<ColumnIndex> edit) throws IOException {
        ColumnChunk chunk = chunk(file, column);
        byte[] bytes = Files.readAllBytes(file);
        ByteBuffer place = ByteBuffer.wrap(bytes).slice((int) chunk.column_index_offset, chunk.column_index_length);
        ColumnIndex index = Thrift.read(new ColumnIndex(), place.duplicate());
        edit.accept(index);
        place.put(Thrift.write(index));
        return Files.write(folder.resolve("edited"), bytes);
    }

    @Test
    void aColumnIndexThatContradictsItselfOrTheFooterIsIgnored() throws IOException {
        Path file = write(0);
        List<Consumer<ColumnIndex>> edits = List.of(
                index -> index.min_values.remove(0),
                index -> Collections.reverse(index.max_values.subList(0, 2)),
                index -> index.max_values.set(
                        index.max_values.size() - 1, index.min_values.get(index.min_values.size() - 1)),
                index -> index.null_counts.set(3, 1L));
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            for (Consumer<ColumnIndex> edit : edits) {
                ParquetSource source = ParquetSource.of(withColumnIndex(file, "id", edit));
                assertThat(CountedRead.of(rig, source, ParquetFilter.in("id", List.of(530, 999)))
                                .ids())
                        .containsExactly(530L, 999L);
            }
            assertThat(CountedRead.total(rig, UNUSABLE_INDEXES)).isGreaterThanOrEqualTo(3);
        }
    }

    @Test
    void aPageThatIsMarkedAsNullForLackOfLimitsIsRead() throws IOException {
        Path file = withColumnIndex(write(0), "small", index -> Collections.fill(index.null_pages, true));
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            assertThat(CountedRead.of(rig, ParquetSource.of(file), isNotNull("small"))
                            .ids())
                    .isEqualTo(CountedRead.of(rig, ParquetSource.of(folder.resolve("f0")), isNotNull("small"))
                            .ids());
        }
    }

    @Test
    void theLimitsOfPagesAreDoubtedWhereTheWritersAre() throws IOException {
        Path file = write(0);
        ParquetFilter filter = ParquetFilter.lt("price", -1);
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            CountedRead trusted = CountedRead.of(rig, ParquetSource.of(file), filter);
            Datasets.editFooter(file, footer -> footer.setCreated_by("Polars"));
            PagedFiles.editChunks(
                    file,
                    chunk -> chunk.meta_data.setEncoding_stats(
                            List.of(new PageEncodingStats(PageType.DATA_PAGE, Encoding.PLAIN, 1))));
            CountedRead doubted = CountedRead.of(rig, ParquetSource.of(file), filter);
            assertThat(doubted.ids()).isNotEmpty().isEqualTo(trusted.ids());
            assertThat(trusted.count(ROWS_READ)).isLessThan(ROWS / 5);
            assertThat(doubted.count(ROWS_READ)).isGreaterThan(ROWS / 2);
        }
    }

    @Test
    void aBloomFilterThatWasWipedIsIgnored() throws IOException {
        Path file = write(1);
        ColumnChunk chunk = chunk(file, "id");
        byte[] bytes = Files.readAllBytes(file);
        int end = (int) chunk.meta_data.bloom_filter_offset + chunk.meta_data.bloom_filter_length;
        Arrays.fill(bytes, end - 1024, end, (byte) 0);
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            CountedRead read = CountedRead.of(rig, ParquetSource.of(Files.write(file, bytes)), eq("id", 777));
            assertThat(read.ids()).containsExactly(777L);
            assertThat(read.count(UNUSABLE_INDEXES)).isEqualTo(1);
        }
    }

    @Test
    void aDamagedOffsetIndexGivesAnErrorOrTheRightRows() throws IOException {
        Path file = write(1);
        Random random = new Random(1);
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            ParquetFilter filter = ParquetFilter.in("id", List.of(510, 777, 990));
            List<List<Object>> expected =
                    rig.rows(ParquetSource.of(file).filter(filter).read(rig.gpu));
            List<ColumnChunk> chunks =
                    Datasets.footer(file.toString()).row_groups.get(1).columns;
            for (int i = 0; i < 300; i++) {
                ColumnChunk chunk = chunks.get(i % 2 == 0 ? 0 : random.nextInt(chunks.size()));
                byte[] bytes = Files.readAllBytes(file);
                bytes[(int) chunk.offset_index_offset + random.nextInt(chunk.offset_index_length)] ^=
                        (byte) (1 << random.nextInt(8));
                Path damaged = Files.write(folder.resolve("damaged"), bytes);
                try {
                    assertThat(rig.rows(ParquetSource.of(damaged).filter(filter).read(rig.gpu)))
                            .as("mutation %d", i)
                            .isEqualTo(expected);
                } catch (DatasetException e) {
                    assertThat(e).hasMessageContainingAll(damaged.toString(), "column", "corrupt");
                }
            }
        }
    }
}
