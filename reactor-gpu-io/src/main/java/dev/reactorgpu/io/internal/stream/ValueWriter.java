package dev.reactorgpu.io.internal.stream;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.HostColumn;
import java.time.DateTimeException;
import org.apache.arrow.vector.types.pojo.Field;

/** Spells the values of one column. Thread-safe. */
interface ValueWriter {
    void write(HostColumn column, int row, TextBuffer out);

    /** The same writer, whose failures name the column. */
    default ValueWriter naming(Field field) {
        return (column, row, out) -> {
            try {
                write(column, row, out);
            } catch (DateTimeException | IllegalArgumentException e) {
                throw new GpuException(
                        "A value of column \"" + field.getName() + "\" cannot be written as text. " + e.getMessage()
                                + ".",
                        e);
            }
        };
    }
}
