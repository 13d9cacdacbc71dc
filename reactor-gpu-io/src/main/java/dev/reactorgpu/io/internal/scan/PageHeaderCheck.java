package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.io.internal.cudf.StoredChunk;
import dev.reactorgpu.io.internal.format.Pages;
import dev.reactorgpu.io.internal.format.ParquetField;
import dev.reactorgpu.io.internal.value.Malformed;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;

/** Walks a chunk's page headers before the device decodes it. Whatever looks unusual goes to the host's decoder, which checks more. */
final class PageHeaderCheck {
    private PageHeaderCheck() {}

    /** @throws Malformed if the device should not get the chunk */
    static List<StoredChunk.Page> pages(
            ByteBuffer bytes, ColumnMetaData chunk, ParquetField leaf, boolean hidesCompression) {
        List<StoredChunk.Page> pages = new ArrayList<>();
        long values = 0;
        long uncompressed = 0;
        boolean hasDictionary = false;
        while (bytes.hasRemaining()) {
            PageHeader header = Pages.readHeader(bytes);
            int at = bytes.position();
            ByteBuffer body = Pages.readBody(header, bytes).order(ByteOrder.LITTLE_ENDIAN);
            if (header.type == PageType.DICTIONARY_PAGE) {
                long entries = header.dictionary_page_header.num_values;
                int width = leaf.leaf().width();
                require(pages.isEmpty()
                        && entries >= 0
                        && entries * (width == 0 ? 4 : width) <= header.uncompressed_page_size);
                hasDictionary = true;
            } else {
                require(Pages.values(header) > 0 && hasUsualLevels(header, leaf));
                require(hasDictionary || !Pages.hasDictionary(Pages.encoding(header)));
            }
            // The device believes the header.
            require(isCompressed(header, chunk.codec) || header.compressed_page_size == header.uncompressed_page_size);
            require(header.type != PageType.DATA_PAGE_V2
                    || chunk.codec == CompressionCodec.UNCOMPRESSED
                    || Pages.isCompressed(header, hidesCompression) == header.data_page_header_v2.is_compressed);
            pages.add(new StoredChunk.Page(header, at, body));
            values += Pages.values(header);
            uncompressed += header.uncompressed_page_size;
        }
        require(values == chunk.num_values && uncompressed <= chunk.total_uncompressed_size);
        return pages;
    }

    private static void require(boolean isUsual) {
        Malformed.unless(isUsual, "a page's header is unusual");
    }

    private static boolean isCompressed(PageHeader header, CompressionCodec codec) {
        return codec != CompressionCodec.UNCOMPRESSED
                && (header.type != PageType.DATA_PAGE_V2 || header.data_page_header_v2.is_compressed);
    }

    private static boolean hasUsualLevels(PageHeader header, ParquetField leaf) {
        DataPageHeader page = header.data_page_header;
        return header.type == PageType.DATA_PAGE_V2
                || ((leaf.definition() == 0 || page.definition_level_encoding == Encoding.RLE)
                        && (leaf.repetition() == 0 || page.repetition_level_encoding == Encoding.RLE));
    }

    /** About how many bytes the dictionary of a chunk of text expands to. */
    static long dictionaryText(StoredChunk chunk) {
        PageHeader first = chunk.pages().get(0).header();
        if (first.type != PageType.DICTIONARY_PAGE) {
            return 0;
        }
        long indexes = chunk.pages().stream()
                .filter(page -> Pages.hasDictionary(Pages.encoding(page.header())))
                .mapToLong(page -> Pages.values(page.header()))
                .sum();
        return indexes * (first.uncompressed_page_size / Math.max(1, first.dictionary_page_header.num_values));
    }

    /** A compressed page can be empty, and a gzip page can have several members, of which cuDF reads the first. */
    static boolean suitsCudf(StoredChunk chunk) {
        CompressionCodec codec = chunk.metadata().codec;
        return chunk.pages().stream()
                .filter(page -> isCompressed(page.header(), codec))
                .allMatch(page -> {
                    PageHeader header = page.header();
                    ByteBuffer body = page.body();
                    long levels =
                            header.type == PageType.DATA_PAGE_V2 ? Pages.levelBytes(header.data_page_header_v2) : 0;
                    long size = header.uncompressed_page_size - levels;
                    return size > 0
                            && (codec == CompressionCodec.GZIP
                                    ? body.limit() >= 4 && body.getInt(body.limit() - 4) == size
                                    : body.limit() > levels);
                });
    }
}
