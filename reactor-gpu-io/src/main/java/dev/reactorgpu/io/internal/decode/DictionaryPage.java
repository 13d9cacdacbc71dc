package dev.reactorgpu.io.internal.decode;

import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.io.internal.format.Codecs;
import dev.reactorgpu.io.internal.format.FileInput;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.Pages;
import dev.reactorgpu.io.internal.schema.Binding;
import dev.reactorgpu.io.internal.value.Malformed;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Reads a chunk's dictionary without its data pages. Damage is reported as {@link Malformed}. */
public final class DictionaryPage {
    private static final int LARGEST_BYTES = 4 << 20;

    private DictionaryPage() {}

    /** Whether the footer shows a dictionary of a modest size, and {@link #coversChunk} may hold. */
    public static boolean mayCoverChunk(FileInput file, ColumnMetaData chunk) {
        long bytes = storedBytes(chunk);
        if (chunk.type == Type.BOOLEAN || bytes <= 0 || bytes > LARGEST_BYTES || bytes >= chunk.total_compressed_size) {
            return false;
        }
        return footerShowsCover(chunk) || (!countsDataPages(chunk) && file.isLocal());
    }

    /** Whether every data page refers to the dictionary. Where the footer leaves that open, it reads their headers. */
    public static boolean coversChunk(FileInput file, ColumnMetaData chunk) {
        if (footerShowsCover(chunk)) {
            return true;
        }
        PageSource pages = PageStream.hopping(file, chunk);
        var unusedDictionary = pages.next();
        for (long left = chunk.num_values; left > 0; ) {
            PageHeader header = pages.next().header();
            if (header.type == PageType.DICTIONARY_PAGE || !Pages.hasDictionary(Pages.encoding(header))) {
                return false;
            }
            left -= Pages.values(header);
        }
        return true;
    }

    private static boolean countsDataPages(ColumnMetaData chunk) {
        return chunk.isSetEncoding_stats()
                && chunk.encoding_stats.stream().anyMatch(pages -> pages.page_type != PageType.DICTIONARY_PAGE);
    }

    /** In the list of encodings, PLAIN may be that of the dictionary or that of data pages. The other two are for levels. */
    private static boolean footerShowsCover(ColumnMetaData chunk) {
        if (countsDataPages(chunk)) {
            return chunk.encoding_stats.stream()
                    .allMatch(pages -> pages.page_type == PageType.DICTIONARY_PAGE
                            ? pages.count == 1
                            : Pages.hasDictionary(pages.encoding));
        }
        return chunk.encodings.stream().anyMatch(Pages::hasDictionary)
                && chunk.encodings.stream()
                        .allMatch(encoding -> Pages.hasDictionary(encoding)
                                || encoding == Encoding.RLE
                                || encoding == Encoding.BIT_PACKED);
    }

    private static long storedBytes(ColumnMetaData chunk) {
        return chunk.data_page_offset - Footer.start(chunk);
    }

    /** The entries in the column's output type, or null if they are too large. The chunk must pass {@link #mayCoverChunk}. */
    public static @Nullable HostColumn read(
            FileInput file, ColumnMetaData chunk, Binding column, BufferAllocator allocator) {
        ByteBuffer stored = file.read(Footer.start(chunk), (int) storedBytes(chunk));
        PageHeader header = Pages.readHeader(stored);
        Malformed.unless(header.type == PageType.DICTIONARY_PAGE, "a chunk does not begin with its dictionary");
        if (header.uncompressed_page_size > LARGEST_BYTES) {
            return null;
        }
        ByteBuffer plain = Codecs.decompress(chunk.codec, Pages.readBody(header, stored), header.uncompressed_page_size)
                .order(ByteOrder.LITTLE_ENDIAN);
        try (ColumnBuilder builder = new ColumnBuilder(Layout.of(column.target()), allocator)) {
            ValueReaders.ValuesReader values =
                    new ValueReaders(column.node().leaf(), new ValueSink(column, builder)).open(Encoding.PLAIN, plain);
            for (int left = header.dictionary_page_header.num_values; left > 0; left -= ValueReaders.STEP) {
                values.read().accept(Math.min(left, ValueReaders.STEP));
            }
            Malformed.unless(!plain.hasRemaining(), "a dictionary is longer than it claims");
            return builder.build();
        }
    }
}
