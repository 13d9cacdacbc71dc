package dev.reactorgpu.sql;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.sql.internal.parser.QueryError;
import dev.reactorgpu.sql.internal.parser.QueryText;

/** A query that is wrong or not supported. The message has the place, the problem, and the text around the place. */
public final class SqlException extends GpuException {
    private static final long serialVersionUID = 1L;

    private final int line;
    private final int column;

    SqlException(QueryError error, QueryText text) {
        super("Line " + error.line + ", column " + error.column + ": " + error.getMessage() + "\n"
                + text.excerpt(error.line, error.column));
        line = error.line;
        column = error.column;
    }

    /** From 1. */
    public int line() {
        return line;
    }

    /** From 1, in {@code char}s. */
    public int column() {
        return column;
    }
}
