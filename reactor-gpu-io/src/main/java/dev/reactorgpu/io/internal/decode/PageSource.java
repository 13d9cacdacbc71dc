package dev.reactorgpu.io.internal.decode;

import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.apache.parquet.format.PageHeader;
import org.jspecify.annotations.Nullable;

/** Pages of one column chunk, in order. */
interface PageSource {
    long UNKNOWN = -1;

    /**
     * A page, with the rows that an offset index gives it or else {@link #UNKNOWN}.
     *
     * @param body gives the compressed bytes once, and fetches them only then if it can
     */
    record Page(PageHeader header, Supplier<ByteBuffer> body, long firstRow, long endRow) {}

    Page next();

    /** The first call fetches the dictionary page, if there is one that {@link #next} leaves out. */
    default @Nullable Page takeDictionary() {
        return null;
    }
}
