package dev.reactorgpu.io.internal.decode;

import dev.reactorgpu.io.internal.format.FileInput;
import dev.reactorgpu.io.internal.format.PageSelection;
import dev.reactorgpu.io.internal.format.Pages;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.value.Malformed;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** Fetches only the data pages that were chosen from an offset index, a window of them at a time. */
final class IndexedPages implements PageSource {
    private final FileInput file;
    private final List<PageSelection.DataPage> pages;
    private final int windowBytes;
    private PageSelection.@Nullable ByteRange dictionary;
    private int next;
    /** Whole pages, from the next one on. */
    private ByteBuffer window = ByteBuffer.allocate(0);

    IndexedPages(FileInput file, PageSelection selection, int windowBytes) {
        this.file = file;
        this.windowBytes = windowBytes;
        pages = selection.pages();
        dictionary = selection.dictionary();
    }

    @Override
    public Page next() {
        Malformed.unless(next < pages.size(), "a chunk has fewer rows than its offset index gives");
        if (!window.hasRemaining()) {
            fill();
        }
        PageSelection.DataPage page = pages.get(next++);
        ByteBuffer bytes = Bits.take(window, page.bytes().length());
        PageHeader header = Pages.readHeader(bytes);
        Malformed.unless(
                Pages.values(header) > 0 && header.compressed_page_size == bytes.remaining(),
                "a page is not the one that the offset index describes");
        return new Page(header, () -> Pages.readBody(header, bytes), page.firstRow(), page.endRow());
    }

    private void fill() {
        int end = next;
        long size = 0;
        do {
            size += pages.get(end++).bytes().length();
        } while (end < pages.size() && size + pages.get(end).bytes().length() <= windowBytes);
        window = ByteBuffer.allocate((int) size);
        List<Storage.Range> ranges = new ArrayList<>();
        ByteBuffer free = window.duplicate();
        for (PageSelection.ByteRange range : new PageSelection(null, pages.subList(next, end)).byteRanges()) {
            ranges.add(new Storage.Range(range.offset(), Bits.take(free, range.length())));
        }
        file.read(ranges);
    }

    @Override
    public @Nullable Page takeDictionary() {
        if (dictionary == null) {
            return null;
        }
        ByteBuffer bytes = file.read(dictionary.offset(), dictionary.length());
        dictionary = null;
        PageHeader header = Pages.readHeader(bytes);
        return header.type == PageType.DICTIONARY_PAGE
                ? new Page(header, () -> Pages.readBody(header, bytes), UNKNOWN, UNKNOWN)
                : null;
    }
}
