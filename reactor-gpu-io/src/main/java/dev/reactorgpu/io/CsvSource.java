package dev.reactorgpu.io;

import dev.reactorgpu.io.internal.filescan.FileScanSpec;

/** Describes CSV files to read. */
public final class CsvSource extends SequentialSource<CsvSource> {
    private CsvSource(FileScanSpec spec) {
        super(spec);
    }

    @Override
    CsvSource with(FileScanSpec changed) {
        return new CsvSource(changed);
    }
}
