package dev.reactorgpu.io.internal.stream;

import org.apache.arrow.vector.types.pojo.Schema;

/** CSV with commas and a header. */
public final class CsvEncoder extends TextEncoder {
    private final boolean escapeFormulas;

    public CsvEncoder(boolean escapeFormulas) {
        this.escapeFormulas = escapeFormulas;
    }

    @Override
    public byte[] start(Schema schema) {
        return rows(schema).header();
    }

    @Override
    CsvText rows(Schema schema) {
        return new CsvText(schema, ',', escapeFormulas);
    }

    @Override
    public byte[] end() {
        return new byte[0];
    }
}
