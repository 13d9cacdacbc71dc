package dev.reactorgpu.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.Pages;
import dev.reactorgpu.io.internal.format.Thrift;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.hadoop.ColumnIndexValidator;
import org.apache.parquet.io.LocalInputFile;

/** Reads and checks the page indexes of a file. */
final class PageIndexes {
    private final Path path;
    private final ByteBuffer bytes;
    private final List<RowGroup> groups;

    PageIndexes(String file) throws IOException {
        path = Path.of(file);
        bytes = ByteBuffer.wrap(Files.readAllBytes(path)).order(ByteOrder.LITTLE_ENDIAN);
        groups = Footer.parse(bytes).row_groups;
    }

    /** That of the first row group, or null. */
    ColumnIndex columnIndex(int leaf) {
        ColumnChunk chunk = groups.get(0).columns.get(leaf);
        return chunk.isSetColumn_index_offset()
                ? Thrift.read(
                        new ColumnIndex(), bytes.slice((int) chunk.column_index_offset, chunk.column_index_length))
                : null;
    }

    /** Compares the offset indexes and page counts with the pages, and has parquet-java compare the limits with the values. */
    PageIndexes check() throws IOException {
        groups.forEach(group -> group.columns.forEach(this::checkPages));
        assertThat(ColumnIndexValidator.checkContractViolations(new LocalInputFile(path)))
                .isEmpty();
        return this;
    }

    private void checkPages(ColumnChunk chunk) {
        int start = (int) Footer.start(chunk.meta_data);
        ByteBuffer pages = bytes.duplicate()
                .limit(start + (int) chunk.meta_data.total_compressed_size)
                .position(start);
        List<List<Long>> places = new ArrayList<>();
        Map<String, Integer> counts = new HashMap<>();
        while (pages.hasRemaining()) {
            long offset = pages.position();
            PageHeader header = Pages.readHeader(pages);
            Pages.readBody(header, pages);
            counts.merge(header.type + " " + Pages.encoding(header), 1, Integer::sum);
            if (header.type != PageType.DICTIONARY_PAGE) {
                places.add(List.of(offset, pages.position() - offset));
            }
        }
        OffsetIndex index =
                Thrift.read(new OffsetIndex(), bytes.slice((int) chunk.offset_index_offset, chunk.offset_index_length));
        assertThat(index.page_locations)
                .map(page -> List.of(page.offset, (long) page.compressed_page_size))
                .isEqualTo(places);
        assertThat(counts)
                .isEqualTo(chunk.meta_data.encoding_stats.stream()
                        .collect(Collectors.toMap(each -> each.page_type + " " + each.encoding, each -> each.count)));
    }
}
