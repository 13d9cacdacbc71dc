package dev.reactorgpu.io.internal.encode;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.format.Codecs;
import dev.reactorgpu.io.internal.format.SchemaWriter;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Encodes one leaf of one row group, choosing the dictionary and, unless it is told, the codec from the first values. */
public final class ChunkEncoder {
    private static final long PAGE_BYTES = 256 * Sizes.KIB;
    /** A device compresses each page on one block of threads, so it needs many. They end up to a quarter larger than this. */
    private static final long DEVICE_PAGE_BYTES = 100 * Sizes.KIB;

    private static final int PAGE_ROWS = 65_536;
    private static final int CODEC_SAMPLE_BYTES = 16 << 10;
    /** A codec must save this share of the sample to be worth its time. */
    private static final double LEAST_SAVING = 0.15;

    private final SchemaWriter.LeafPath leaf;
    private final PlainValues plain;

    /** Some rows of the table's column that holds the leaf. */
    public record ColumnSlice(HostColumn column, int from, int to) {}

    private ChunkEncoder(SchemaWriter.LeafPath leaf) {
        this.leaf = leaf;
        plain = new PlainValues(leaf);
    }

    /**
     * The columns must stay open for as long as the chunk is used.
     *
     * @param codec null to leave the choice to the encoder
     * @param forDevice whether a device would compress the pages
     */
    public static PagedChunk encode(
            SchemaWriter.LeafPath leaf,
            List<ColumnSlice> rows,
            @Nullable CompressionCodec codec,
            boolean alwaysDictionary,
            boolean forDevice) {
        // The codec is chosen from the pages, and most lists are vectors, which get none.
        boolean expectsCodec = codec == null ? leaf.maxRepetition() == 0 : codec != CompressionCodec.UNCOMPRESSED;
        long pageBytes = forDevice && expectsCodec ? DEVICE_PAGE_BYTES : PAGE_BYTES;
        return new ChunkEncoder(leaf).encode(paginate(leaf, rows, pageBytes), codec, alwaysDictionary);
    }

    public static void requireNullable(Field field, boolean hasNull, Field column) {
        if (hasNull && !field.isNullable()) {
            throw new DatasetException(
                    "Column \"" + column.getName() + "\" has a null where the dataset's schema allows none.");
        }
    }

    private static List<Shredder.ShreddedPage> paginate(
            SchemaWriter.LeafPath leaf, List<ColumnSlice> slices, long pageBytes) {
        Shredder shredder = new Shredder(leaf);
        List<Shredder.ShreddedPage> pages = new ArrayList<>();
        for (ColumnSlice slice : slices) {
            long rowBytes = 1 + slice.column().bytes(slice.from(), slice.to()) / (slice.to() - slice.from());
            int step = (int) Sizes.clamp(pageBytes / 4 / rowBytes, 1, PAGE_ROWS / 4);
            for (int row = slice.from(), count; row < slice.to(); row += count) {
                count = Math.min(step, slice.to() - row);
                shredder.add(slice.column(), row, row + count);
                if (shredder.bytes() >= pageBytes || shredder.rows() >= PAGE_ROWS) {
                    pages.add(shredder.takePage());
                }
            }
        }
        if (shredder.rows() > 0) {
            pages.add(shredder.takePage());
        }
        return pages;
    }

    private PagedChunk encode(
            List<Shredder.ShreddedPage> shredded, @Nullable CompressionCodec codec, boolean alwaysDictionary) {
        Type type = leaf.element().type;
        DictionaryBuilder dictionary = new DictionaryBuilder(plain, type == Type.BYTE_ARRAY, alwaysDictionary);
        List<Bytes> indexed =
                type == Type.BOOLEAN || type == Type.FIXED_LEN_BYTE_ARRAY ? List.of() : index(shredded, dictionary);
        List<Page> pages = new ArrayList<>();
        if (!indexed.isEmpty()) {
            PageHeader header = new PageHeader(PageType.DICTIONARY_PAGE, 0, 0)
                    .setDictionary_page_header(new DictionaryPageHeader(dictionary.size(), Encoding.PLAIN));
            pages.add(new Page(header, 0, PageBody.Values.of(dictionary.entries(), List.of(), plain)));
        }
        for (int i = 0; i < shredded.size(); i++) {
            Shredder.ShreddedPage page = shredded.get(i);
            pages.add(
                    i < indexed.size()
                            ? dataPage(page, Encoding.RLE_DICTIONARY, indexed.get(i), List.of())
                            : dataPage(page, Encoding.PLAIN, page.levels(), page.runs()));
        }
        return new PagedChunk(
                summarize(shredded),
                pages,
                codec != null ? codec : indexed.isEmpty() ? chooseCodec(shredded) : CompressionCodec.SNAPPY);
    }

    /** The bodies of the leading pages, for as long as the dictionary pays. */
    private static List<Bytes> index(List<Shredder.ShreddedPage> pages, DictionaryBuilder dictionary) {
        List<Bytes> bodies = new ArrayList<>();
        for (Shredder.ShreddedPage page : pages) {
            int[] numbers = dictionary.number(page.runs());
            if (numbers == null) {
                break;
            }
            RunWriter writer = new RunWriter(Math.max(1, dictionary.size() - 1));
            for (int number : numbers) {
                writer.add(number, 1);
            }
            Bytes body = new Bytes();
            body.add(page.levels());
            body.add(writer.width(), 1);
            writer.drainTo(body, false);
            bodies.add(body);
        }
        return bodies;
    }

    private CompressionCodec chooseCodec(List<Shredder.ShreddedPage> pages) {
        Bytes body = new Bytes();
        for (ValueRun run : pages.get(pages.size() / 2).runs()) {
            long valueBytes = 1 + plain.size(List.of(run)) / run.count();
            for (int row = run.from(), count; row < run.to() && body.size() < CODEC_SAMPLE_BYTES; row += count) {
                count = (int) Math.min(run.to() - row, 1 + CODEC_SAMPLE_BYTES / 4 / valueBytes);
                plain.write(List.of(new ValueRun(run.column(), row, row + count)), body);
            }
        }
        int compressed = Codecs.compress(CompressionCodec.SNAPPY, body.array(), 0, body.size())
                .remaining();
        return isWorthACodec(body.size(), compressed) ? CompressionCodec.SNAPPY : CompressionCodec.UNCOMPRESSED;
    }

    public static boolean isWorthACodec(long plainBytes, long compressedBytes) {
        return (double) compressedBytes <= (1 - LEAST_SAVING) * (double) plainBytes;
    }

    private Page dataPage(Shredder.ShreddedPage page, Encoding encoding, Bytes head, List<ValueRun> runs) {
        PageHeader header = new PageHeader(PageType.DATA_PAGE, 0, 0)
                .setData_page_header(new DataPageHeader(page.entries(), encoding, Encoding.RLE, Encoding.RLE));
        return new Page(header, page.rows(), PageBody.Values.of(head, runs, plain));
    }

    /** Nobody filters by the limits of a list's elements, and finding them would touch every value of every vector. */
    private ChunkSummary summarize(List<Shredder.ShreddedPage> pages) {
        Statistics statistics = new Statistics()
                .setNull_count(
                        pages.stream().mapToLong(Shredder.ShreddedPage::nulls).sum());
        if (leaf.maxRepetition() > 0) {
            return new ChunkSummary(leaf, statistics, null, textBytes(pages));
        }
        MinMax minMax = new MinMax(leaf, plain);
        ColumnIndexBuilder index = new ColumnIndexBuilder(leaf);
        for (Shredder.ShreddedPage page : pages) {
            index.addPage(page.entries(), page.nulls(), minMax.addPage(page.runs()));
        }
        Limits limits = minMax.ofChunk();
        if (limits != null) {
            limits.addTo(statistics, leaf);
        }
        return new ChunkSummary(leaf, statistics, index.build(), textBytes(pages));
    }

    /** Float16 counts too, because cuDF reads it as bytes. */
    private long textBytes(List<Shredder.ShreddedPage> pages) {
        boolean half = leaf.element().type == Type.FIXED_LEN_BYTE_ARRAY && leaf.element().type_length == 2;
        return pages.stream()
                .flatMap(page -> page.runs().stream())
                .mapToLong(run -> run.column().layout().hasOffsets()
                        ? run.column().offset(run.to()) - run.column().offset(run.from())
                        : half ? 2L * run.count() : 0)
                .sum();
    }
}
