package dev.reactorgpu.sql.internal.parser;

import dev.reactorgpu.error.GpuException;
import java.util.function.Supplier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.babel.Token;

/** A fault at one place of a query. */
public final class QueryError extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Both count from 1. */
    public final int line;

    public final int column;

    QueryError(int line, int column, String problem) {
        super(problem);
        this.line = Math.max(1, line);
        this.column = Math.max(1, column);
    }

    QueryError(Token token, String problem) {
        this(token.beginLine, token.beginColumn, problem);
    }

    public QueryError(SqlNode node, String problem) {
        this(node.getParserPosition().getLineNum(), node.getParserPosition().getColumnNum(), problem);
    }

    public static QueryError unsupported(SqlNode node, String feature) {
        return new QueryError(node, feature + " is not supported.");
    }

    /** Gives this place to whatever the work refuses without naming one. */
    public static <T> T at(SqlNode node, Supplier<T> work) {
        try {
            return work.get();
        } catch (GpuException | IllegalArgumentException e) {
            throw new QueryError(node, String.valueOf(e.getMessage()));
        }
    }
}
