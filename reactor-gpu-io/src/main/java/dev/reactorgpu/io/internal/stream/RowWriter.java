package dev.reactorgpu.io.internal.stream;

import dev.reactorgpu.internal.host.HostColumn;
import java.util.List;

/** Spells the rows of one schema. */
public interface RowWriter {
    void write(List<HostColumn> columns, int row, TextBuffer out);
}
