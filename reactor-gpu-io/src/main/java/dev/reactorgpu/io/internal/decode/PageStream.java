package dev.reactorgpu.io.internal.decode;

import dev.reactorgpu.io.internal.format.FileInput;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.Pages;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.value.Malformed;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;

/** Reads a column chunk's pages from storage through a window, so that a chunk of any size takes little memory. */
final class PageStream implements PageSource {
    /** Old versions of parquet-mr left the dictionary's header out of a chunk's size. */
    private static final int SLACK_BYTES = 100;

    private static final int USUAL_HEADER_BYTES = 1 << 10;
    private static final int MAX_HEADER_BYTES = 16 << 20;

    private final FileInput file;
    private final int windowBytes;
    private final long end;
    /** Where the window ends in the file. */
    private long position;

    private ByteBuffer window = ByteBuffer.allocate(0);
    /** The size of the last page's body, while the window still begins with it. */
    private int unread;

    private PageStream(FileInput file, ColumnMetaData chunk, int windowBytes) {
        this.file = file;
        this.windowBytes = windowBytes;
        position = Footer.start(chunk);
        end = end(file.footer(), chunk);
    }

    static long end(Footer footer, ColumnMetaData chunk) {
        return Math.min(footer.dataEnd(), Footer.start(chunk) + chunk.total_compressed_size + SLACK_BYTES);
    }

    /** For a reader that wants most pages, and may have the first bytes already. */
    static PageStream readingAhead(FileInput file, ColumnMetaData chunk, int windowBytes, ByteBuffer head) {
        PageStream pages = new PageStream(file, chunk, windowBytes);
        pages.window = head;
        pages.position += head.remaining();
        return pages;
    }

    /** Reads little more than the headers, and the bodies that are asked for. */
    static PageStream hopping(FileInput file, ColumnMetaData chunk) {
        return new PageStream(file, chunk, USUAL_HEADER_BYTES);
    }

    @Override
    public Page next() {
        int buffered = Math.min(unread, window.remaining());
        window.position(window.position() + buffered);
        position += unread - buffered;
        PageHeader header = readHeader();
        long start = position - window.remaining();
        int size = header.compressed_page_size;
        Malformed.unless(size <= end - start, "a page ends outside its chunk");
        unread = size;
        if (header.type == PageType.DICTIONARY_PAGE && windowBytes > USUAL_HEADER_BYTES) {
            // It is likely to be needed, and fetching it later would repeat what the window has of it.
            fill(size);
        }
        ByteBuffer atHand = window.remaining() >= size ? window.slice() : null;
        return new Page(
                header, () -> Pages.readBody(header, atHand != null ? atHand : fetch(start, size)), UNKNOWN, UNKNOWN);
    }

    /** A dictionary's body is asked for after the stream has moved on. */
    private ByteBuffer fetch(long start, int size) {
        if (start != position - window.remaining()) {
            return file.read(start, size);
        }
        fill(size);
        return window.slice();
    }

    /** A header's length is unknown until it is parsed, and statistics can make it long. */
    private PageHeader readHeader() {
        for (int wanted = USUAL_HEADER_BYTES; ; wanted *= 4) {
            fill(wanted);
            int start = window.position();
            try {
                return Pages.readHeader(window);
            } catch (Malformed e) {
                if (position == end || wanted >= MAX_HEADER_BYTES) {
                    throw e;
                }
                window.position(start);
            }
        }
    }

    /** Makes the window hold this many bytes, or all that are left. Earlier pages keep their own array. */
    private void fill(int bytes) {
        if (window.remaining() >= bytes || position == end) {
            return;
        }
        long wanted = Math.max((long) bytes - window.remaining() + USUAL_HEADER_BYTES, windowBytes);
        int count = Math.toIntExact(Math.min(end - position, wanted));
        ByteBuffer larger =
                ByteBuffer.allocate(Math.addExact(window.remaining(), count)).put(window);
        file.read(List.of(new Storage.Range(position, larger.slice())));
        position += count;
        window = larger.rewind();
    }
}
