package dev.reactorgpu.examples.service;

import dev.reactorgpu.io.WriteResult;

/** What a client is told of a committed write. The files' paths stay on the server. */
record Written(long rows, int files, long bytes) {
    static Written of(WriteResult result) {
        return new Written(result.rowCount(), result.files().size(), result.byteSize());
    }
}
