package dev.reactorgpu.io.internal.cudf;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.io.internal.format.Pages;
import dev.reactorgpu.io.internal.format.ParquetField;
import dev.reactorgpu.io.internal.schema.Binding;
import dev.reactorgpu.io.internal.value.Malformed;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Type;

/**
 * Describes fetched columns and their pages in the structures of {@code pages.cu}. This class does not load cuDF.
 *
 * <p>The kernels work in one arena on the device: a copy of the fetched bytes, and after it the pages' scratch. The
 * structures are a word for faults, the leaves, the nodes, the pages and the Zstd blocks. The first three are the head, which
 * comes back with the measurements and returns with the addresses of the output.
 */
public final class PageTable {
    static final int LEAF_WORDS = 9;
    static final int NODE_WORDS = 6;

    /** Each page adds up the pages before it. */
    private static final int MOST_PAGES = 1 << 15;

    /** The kernels hold a level in a byte. */
    private static final int DEEPEST_LEVEL = 254;

    private static final Set<CompressionCodec> CODECS =
            EnumSet.of(CompressionCodec.UNCOMPRESSED, CompressionCodec.SNAPPY, CompressionCodec.ZSTD);

    // These three are in the order of the constants in pages.cu.
    enum Codec {
        STORED,
        SNAPPY,
        ZSTD,
        CHECKED_ZSTD
    }

    enum Values {
        PLAIN,
        DICTIONARY,
        INDEXES,
        RUNS,
        DELTAS,
        LENGTHS,
        PREFIXED,
        SPLIT
    }

    private enum Conversion {
        INTEGER,
        DECIMAL,
        BIG_ENDIAN_DECIMAL,
        INT96,
        BOOLEAN
    }

    /**
     * A column, or a part of one.
     *
     * @param leaves those below it. The first one builds it.
     * @param depth its position among the nodes of each
     */
    record Column(Binding binding, int depth, List<Leaf> leaves, List<Column> children) {}

    record Leaf(int index, int firstNode, long entries) {}

    private record Node(ParquetField field, int insideFrom, boolean isList) {}

    private final Arena arena = new Arena();
    private final ZstdBlocks zstd = new ZstdBlocks(arena);
    private final Structs leaves = new Structs();
    private final Structs nodes = new Structs();
    private final Structs pages = new Structs();
    private final List<Column> columns = new ArrayList<>();
    private final List<StoredChunk> chunks = new ArrayList<>();
    private int pageCount;
    private boolean hasSnappy;
    private boolean hasDictionaryText;

    public PageTable(long fetchedBytes) {
        arena.reserve(fetchedBytes);
    }

    public static boolean knows(CompressionCodec codec) {
        return CODECS.contains(codec);
    }

    /** For a leaf that {@link CudfSchema#canDecode} accepts. */
    public static boolean knows(Binding leaf) {
        return !(leaf.target().getType() instanceof ArrowType.Null)
                && leaf.node().definition() <= DEEPEST_LEVEL;
    }

    /** What each entry of a leaf with nulls needs: a byte for each level, and the slot of a fixed-width value. */
    public static int levelScratchBytes(Binding leaf) {
        return (Layout.of(leaf.target()).width() > 0 ? 5 : 1) + (leaf.node().repetition() > 0 ? 1 : 0);
    }

    /** Whether one leaf's chunks are within the limits of the kernels. */
    public static boolean fits(List<StoredChunk> chunks) {
        return chunks.stream().mapToLong(chunk -> chunk.pages().size()).sum() <= MOST_PAGES
                && entries(chunks) < Integer.MAX_VALUE
                && chunks.stream()
                        .filter(chunk -> chunk.metadata().codec == CompressionCodec.ZSTD)
                        .flatMap(chunk -> chunk.pages().stream())
                        .allMatch(page -> page.header().uncompressed_page_size <= ZstdBlocks.LARGEST_PAGE);
    }

    private static long entries(List<StoredChunk> chunks) {
        return chunks.stream().mapToLong(chunk -> chunk.metadata().num_values).sum();
    }

    /**
     * Adds the next column.
     *
     * @param chunks for each of the column's leaves, its chunks in the order of the rows
     * @throws Malformed if a page is not for the kernels after all. The table is then of no use.
     */
    public void add(Binding column, List<List<StoredChunk>> chunks) {
        columns.add(add(column, List.of(), 0, chunks.iterator()));
    }

    private Column add(Binding binding, List<Node> above, int insideFrom, Iterator<List<StoredChunk>> chunks) {
        boolean isList = Layout.of(binding.target()).kind() == Layout.Kind.LIST;
        List<Node> path = new ArrayList<>(above);
        path.add(new Node(binding.node(), insideFrom, isList));
        if (binding.node().isLeaf()) {
            return new Column(binding, above.size(), List.of(addLeaf(binding, path, chunks.next())), List.of());
        }
        List<Column> children = new ArrayList<>();
        for (Binding child : binding.children()) {
            children.add(add(child, path, isList ? binding.node().definition() + 1 : insideFrom, chunks));
        }
        List<Leaf> below =
                children.stream().flatMap(child -> child.leaves().stream()).toList();
        Malformed.unless(!below.isEmpty(), "a struct has no fields");
        return new Column(binding, above.size(), below, children);
    }

    private Leaf addLeaf(Binding binding, List<Node> path, List<StoredChunk> leafChunks) {
        Leaf leaf = new Leaf(leaves.wordCount() / LEAF_WORDS, nodes.wordCount() / NODE_WORDS, entries(leafChunks));
        for (Node node : path) {
            nodes.skip(32)
                    .add32(node.field().definition())
                    .add32(node.field().repetition())
                    .add32(node.insideFrom())
                    .add32(node.isList() ? 1 : 0);
        }
        int firstPage = pageCount;
        int width = Layout.of(binding.target()).width();
        long entry = 0;
        long row = 0;
        for (StoredChunk chunk : leafChunks) {
            int dictionary = pageCount;
            long firstRow = row;
            for (StoredChunk.Page page : chunk.pages()) {
                addPage(leaf, binding.node().leaf(), width == 0, chunk, page, dictionary, entry, firstRow);
                entry += Pages.values(page.header());
                firstRow = page.header().type == PageType.DICTIONARY_PAGE ? firstRow : -1;
            }
            row += chunk.rows();
        }
        chunks.addAll(leafChunks);
        leaves.skip(24)
                .add64(arena.reserve(4L * (path.size() + 1) * (pageCount - firstPage)))
                .add32(leaf.firstNode())
                .add32(path.size())
                .add32(firstPage)
                .add32(pageCount - firstPage)
                .add32(binding.node().leaf().width())
                .add32(width)
                .add32(constant(conversion(binding)))
                .add32(binding.node().definition())
                .add32(binding.node().repetition())
                .add32(leaf.entries());
        return leaf;
    }

    private void addPage(
            Leaf leaf,
            ParquetField.Leaf storage,
            boolean isText,
            StoredChunk chunk,
            StoredChunk.Page page,
            int dictionary,
            long firstEntry,
            long firstRow) {
        PageHeader header = page.header();
        DataPageHeaderV2 second = header.type == PageType.DATA_PAGE_V2 ? header.data_page_header_v2 : null;
        int levels = second == null ? 0 : (int) Pages.levelBytes(second);
        Values values = values(header, storage);
        long entries = values == Values.DICTIONARY ? header.dictionary_page_header.num_values : Pages.values(header);
        long start = chunk.start() + page.at();
        Body body = body(
                second == null || second.is_compressed ? chunk.metadata().codec : CompressionCodec.UNCOMPRESSED,
                page.body().slice(levels, header.compressed_page_size - levels),
                start + levels,
                header.uncompressed_page_size - levels);
        boolean hasLengths = values == Values.LENGTHS || values == Values.PREFIXED;
        boolean hasNumbers = values == Values.PREFIXED || (isText && values == Values.INDEXES);
        long plainBytes = values == Values.DELTAS || values == Values.SPLIT || values == Values.PREFIXED
                ? entries * storage.width()
                : 0;
        Malformed.unless(plainBytes < Integer.MAX_VALUE, "a page is too large");
        hasDictionaryText |= isText && values == Values.INDEXES;
        pages.add64(start + levels)
                .add64(body.place())
                .add64(start)
                .add64(isText || hasLengths ? arena.reserve(4 * entries) : 0)
                .add64(hasNumbers ? arena.reserve(4 * entries) : 0)
                .add64(plainBytes > 0 ? arena.reserve(plainBytes) : 0)
                .add32(leaf.index())
                .add32(constant(body.codec()))
                .add32(header.compressed_page_size - levels)
                .add32(header.uncompressed_page_size - levels)
                .add32(body.firstBlock())
                .add32(body.blocks())
                .add32(second == null ? -1 : second.repetition_levels_byte_length)
                .add32(second == null ? -1 : second.definition_levels_byte_length)
                .add32(constant(values))
                .add32(dictionary)
                .add32(entries)
                .add32(firstEntry)
                .add32(firstRow)
                .skip(28);
        pageCount++;
    }

    /** Where a page's bytes are once they are decompressed, and how they get there. */
    private record Body(Codec codec, long place, int firstBlock, int blocks) {}

    private Body body(CompressionCodec codec, ByteBuffer stored, long place, int size) {
        if (codec == CompressionCodec.UNCOMPRESSED || (size == 0 && !stored.hasRemaining())) {
            return new Body(Codec.STORED, place, 0, 0);
        } else if (codec == CompressionCodec.SNAPPY) {
            hasSnappy = true;
            return new Body(Codec.SNAPPY, arena.reserve(size), 0, 0);
        }
        ZstdBlocks.Frame frame = zstd.add(stored, place, size);
        return frame.raw() >= 0
                ? new Body(Codec.STORED, frame.raw(), 0, 0)
                : new Body(
                        frame.hasChecksum() ? Codec.CHECKED_ZSTD : Codec.ZSTD,
                        arena.reserve(size),
                        frame.firstBlock(),
                        frame.blocks());
    }

    private static Values values(PageHeader header, ParquetField.Leaf storage) {
        Type type = storage.type();
        boolean isBytes = type == Type.BYTE_ARRAY || type == Type.FIXED_LEN_BYTE_ARRAY;
        Values values = header.type == PageType.DICTIONARY_PAGE
                ? Values.DICTIONARY
                : switch (requireNonNull(Pages.encoding(header))) {
                    case PLAIN -> Values.PLAIN;
                    case PLAIN_DICTIONARY, RLE_DICTIONARY -> Values.INDEXES;
                    case RLE -> Values.RUNS;
                    case DELTA_BINARY_PACKED -> Values.DELTAS;
                    case DELTA_LENGTH_BYTE_ARRAY -> Values.LENGTHS;
                    case DELTA_BYTE_ARRAY -> Values.PREFIXED;
                    case BYTE_STREAM_SPLIT -> Values.SPLIT;
                    default -> throw new Malformed("a page has an unknown encoding");
                };
        boolean suitsType = switch (values) {
            case PLAIN -> true;
            case DICTIONARY, INDEXES -> type != Type.BOOLEAN;
            case RUNS -> type == Type.BOOLEAN;
            case DELTAS -> type == Type.INT32 || type == Type.INT64;
            case LENGTHS, PREFIXED -> isBytes;
            case SPLIT -> type != Type.BOOLEAN && type != Type.BYTE_ARRAY;
        };
        Malformed.unless(suitsType, "a page's encoding does not suit its type");
        return values;
    }

    private static Conversion conversion(Binding leaf) {
        Type type = leaf.node().leaf().type();
        if (leaf.target().getType() instanceof ArrowType.Decimal) {
            return type == Type.FIXED_LEN_BYTE_ARRAY ? Conversion.BIG_ENDIAN_DECIMAL : Conversion.DECIMAL;
        }
        return type == Type.INT96 ? Conversion.INT96 : type == Type.BOOLEAN ? Conversion.BOOLEAN : Conversion.INTEGER;
    }

    @SuppressWarnings("EnumOrdinal")
    private static int constant(Enum<?> value) {
        return value.ordinal();
    }

    /** In the order in which they were added. */
    List<Column> columns() {
        return columns;
    }

    List<StoredChunk> chunks() {
        return chunks;
    }

    /** What the arena and the structures take on the device. */
    public long deviceBytes() {
        return arena.bytes() + 8L * (firstBlockWord() + zstd.structs().wordCount());
    }

    long arenaBytes() {
        return arena.bytes();
    }

    int pageCount() {
        return pageCount;
    }

    int zstdBlocks() {
        return zstd.count();
    }

    boolean hasSnappy() {
        return hasSnappy;
    }

    boolean hasDictionaryText() {
        return hasDictionaryText;
    }

    long[] words() {
        return Structs.join(new Structs().add64(0), leaves, nodes, pages, zstd.structs());
    }

    int firstNodeWord() {
        return 1 + leaves.wordCount();
    }

    int headWords() {
        return firstNodeWord() + nodes.wordCount();
    }

    int firstBlockWord() {
        return headWords() + pages.wordCount();
    }
}
