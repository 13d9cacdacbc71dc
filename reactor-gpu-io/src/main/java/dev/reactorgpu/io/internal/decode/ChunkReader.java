package dev.reactorgpu.io.internal.decode;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.io.internal.format.Codecs;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.Pages;
import dev.reactorgpu.io.internal.format.ParquetField;
import dev.reactorgpu.io.internal.value.Malformed;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Supplier;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** Presents a column chunk as runs of entries with equal levels, across its pages, and passes over rows that are not wanted. */
final class ChunkReader {
    private final PageSource pages;
    private final ColumnMetaData chunk;
    private final ParquetField leaf;
    private final ValueReaders readers;
    private final boolean hidesCompression;
    private final boolean mayLeaveOutPages;
    private long leftInChunk;
    private int leftInPage;
    /** How many rows have begun. */
    private long row;
    /** The row that follows the open page, if the page is known to end with a whole row. */
    private long pageEnd;

    private RunReader repetitions = RunReader.zeroes();
    private RunReader definitions = RunReader.zeroes();
    private PageSource.@Nullable Page unreadDictionary;
    /** Opened at the first value, because a page of nulls may have no bytes for values at all. */
    private @Nullable Supplier<ValueReaders.ValuesReader> unopened;

    private ValueReaders.@Nullable ValuesReader values;
    /** The values whose levels were skipped. They cost nothing unless a later value of their page is read. */
    private int valuesToSkip;

    ChunkReader(
            PageSource pages,
            Footer footer,
            ColumnMetaData chunk,
            ParquetField leaf,
            ValueSink sink,
            boolean mayLeaveOutPages) {
        this.pages = pages;
        this.chunk = chunk;
        this.leaf = leaf;
        this.mayLeaveOutPages = mayLeaveOutPages;
        hidesCompression = footer.hidesCompression();
        readers = new ValueReaders(leaf.leaf(), sink);
        leftInChunk = chunk.num_values;
    }

    /** Returns how many of the next entries have the same levels, up to {@code most}, and 0 at the chunk's end. */
    int run(int most) {
        while (leftInPage == 0) {
            if (leftInChunk == 0) {
                return 0;
            }
            open(nextPage());
        }
        int count = definitions.run(repetitions.run(Math.min(most, leftInPage)));
        Malformed.unless(
                repetition() <= leaf.repetition() && definition() <= leaf.definition(), "a level is out of range");
        return count;
    }

    int repetition() {
        return repetitions.value();
    }

    int definition() {
        return definitions.value();
    }

    boolean isKnownToBeBetweenRows() {
        return leaf.repetition() == 0 || (leftInPage == 0 && pageEnd == row);
    }

    /** Moves past entries of the current run, and appends their values if they have any. */
    void consume(int count) {
        if (definition() == leaf.definition()) {
            values().read().accept(count);
        }
        row += repetition() == 0 ? count : 0;
        repetitions.skip(count);
        definitions.skip(count);
        leftInPage -= count;
    }

    /** Moves on to the first entry of a row. */
    void skipTo(long target) {
        if (mayLeaveOutPages && pageEnd != PageSource.UNKNOWN && pageEnd <= target) {
            leftInPage = 0;
            row = pageEnd;
        }
        while (row < target || !isKnownToBeBetweenRows()) {
            if (leftInPage == 0) {
                Malformed.unless(leftInChunk > 0, "a chunk has fewer rows than its row group");
                openUnlessBefore(target, nextPage());
                continue;
            }
            int count = repetitions.run(leftInPage);
            if (repetition() == 0) {
                if (row == target) {
                    return;
                }
                count = (int) Math.min(count, target - row);
                row += count;
            }
            repetitions.skip(count);
            valuesToSkip += definitions.advanceCounting(count, leaf.definition());
            leftInPage -= count;
            if (!mayLeaveOutPages && valuesToSkip > 0) {
                values();
            }
        }
    }

    private ValueReaders.ValuesReader values() {
        if (values == null) {
            values = requireNonNull(unopened).get();
        }
        if (valuesToSkip > 0) {
            values.skip().accept(valuesToSkip);
            valuesToSkip = 0;
        }
        return values;
    }

    private PageSource.Page nextPage() {
        PageSource.Page page = pages.next();
        int entries = Pages.values(page.header());
        Malformed.unless(entries <= leftInChunk, "a page has more values than its chunk");
        leftInChunk -= entries;
        if (page.firstRow() != PageSource.UNKNOWN) {
            row = page.firstRow();
            pageEnd = page.endRow();
        } else {
            // Even version 2 pages of some writers end within a row, so only the levels tell how many rows a list has.
            pageEnd = leaf.repetition() == 0 ? row + entries : PageSource.UNKNOWN;
        }
        return page;
    }

    private void openUnlessBefore(long target, PageSource.Page page) {
        if (mayLeaveOutPages && Pages.values(page.header()) > 0 && pageEnd != PageSource.UNKNOWN && pageEnd <= target) {
            row = pageEnd;
        } else {
            open(page);
        }
    }

    private void open(PageSource.Page page) {
        PageHeader header = page.header();
        leftInPage = Pages.values(header);
        values = null;
        valuesToSkip = 0;
        if (mayLeaveOutPages) {
            readers.forgetPrefix();
        }
        if (header.type == PageType.DICTIONARY_PAGE) {
            unreadDictionary = page;
        } else if (header.type == PageType.DATA_PAGE && leftInPage > 0) {
            DataPageHeader data = header.data_page_header;
            ByteBuffer bytes = decompress(page.body().get(), header.uncompressed_page_size);
            repetitions = levels(bytes, data.repetition_level_encoding, leaf.repetition());
            definitions = levels(bytes, data.definition_level_encoding, leaf.definition());
            unopened = () -> openValues(data.encoding, Bits.take(bytes, bytes.remaining()));
        } else if (header.type == PageType.DATA_PAGE_V2) {
            DataPageHeaderV2 data = header.data_page_header_v2;
            ByteBuffer bytes = page.body().get();
            repetitions = new RunReader(
                    Bits.take(bytes, data.repetition_levels_byte_length), Bits.widthOf(leaf.repetition()));
            definitions = new RunReader(
                    Bits.take(bytes, data.definition_levels_byte_length), Bits.widthOf(leaf.definition()));
            int size = header.uncompressed_page_size - bytes.position();
            unopened = () -> openValues(
                    data.encoding,
                    Pages.isCompressed(header, hidesCompression)
                            ? decompress(bytes, size)
                            : Bits.take(bytes, bytes.remaining()));
        }
        if (page.firstRow() != PageSource.UNKNOWN) {
            checkRows(page.endRow() - page.firstRow());
        }
    }

    /** A wrong index would put values into the wrong rows. */
    private void checkRows(long rows) {
        boolean beginsWithRow = leftInPage > 0 && repetitions.copy().advanceCounting(1, 0) == 1;
        Malformed.unless(
                beginsWithRow && repetitions.copy().advanceCounting(leftInPage, 0) == rows,
                "a page does not have the rows that the offset index gives");
    }

    private ValueReaders.ValuesReader openValues(Encoding encoding, ByteBuffer bytes) {
        if (Pages.hasDictionary(encoding)) {
            PageSource.Page page = unreadDictionary != null ? unreadDictionary : pages.takeDictionary();
            unreadDictionary = null;
            if (page != null) {
                readers.setDictionary(
                        decompress(page.body().get(), page.header().uncompressed_page_size),
                        page.header().dictionary_page_header.num_values);
            }
        }
        return readers.open(encoding, bytes);
    }

    private ByteBuffer decompress(ByteBuffer bytes, int size) {
        return Codecs.decompress(chunk.codec, bytes, size).order(ByteOrder.LITTLE_ENDIAN);
    }

    private RunReader levels(ByteBuffer page, Encoding encoding, int maxLevel) {
        int width = Bits.widthOf(maxLevel);
        if (width == 0) {
            return RunReader.zeroes();
        } else if (encoding == Encoding.BIT_PACKED) {
            return RunReader.packed(Bits.take(page, Buffers.bitmapBytes((long) leftInPage * width)), width, true);
        }
        Malformed.unless(encoding == Encoding.RLE, "a page's levels have an unknown encoding");
        return new RunReader(Bits.take(page, page.getInt()), width);
    }
}
