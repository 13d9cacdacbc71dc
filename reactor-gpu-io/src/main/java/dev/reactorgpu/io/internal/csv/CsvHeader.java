package dev.reactorgpu.io.internal.csv;

import java.util.List;

/**
 * What the top of a file tells.
 *
 * @param names distinct, and none if the file is empty
 * @param width the fields in each record. Those beyond the names are what a trailing delimiter leaves, and must be empty
 * @param recordBytes a guess at the size of a record
 */
record CsvHeader(Dialect dialect, List<String> names, int width, int recordBytes, boolean keepEmptyRows) {
    char delimiter() {
        return dialect.delimiter();
    }
}
