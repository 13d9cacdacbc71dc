package dev.reactorgpu.jmh.job;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs DuckDB, as a peer and as the independent reader of every output. */
public final class Sql {
    private Sql() {}

    /** All files below a folder, as a table. */
    public static String files(Path folder) {
        return "read_parquet(" + literal(folder + "/**/*.parquet") + ", hive_partitioning = true)";
    }

    /** The files right in a folder, as a string literal. */
    public static String glob(Path folder) {
        return literal(folder + "/*.parquet");
    }

    public static String literal(Object text) {
        return "'" + text.toString().replace("'", "''") + "'";
    }

    /** Runs the statements in a new database, and returns the rows of the last. Lists come back as arrays. */
    public static List<List<@Nullable Object>> run(String... statements) {
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = connection.createStatement()) {
            statement.execute("SET autoinstall_known_extensions = false; SET autoload_known_extensions = false");
            boolean hasRows = false;
            for (String sql : statements) {
                hasRows = statement.execute(sql);
            }
            List<List<@Nullable Object>> rows = new ArrayList<>();
            for (ResultSet result = statement.getResultSet(); hasRows && result.next(); ) {
                List<@Nullable Object> row = new ArrayList<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    Object value = result.getObject(column);
                    row.add(value instanceof java.sql.Array list ? list.getArray() : value);
                }
                rows.add(row);
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    /** Compares the number of rows and an order-free checksum of some expressions. */
    static void requireSameRows(Path input, Path output, String expressions) {
        String query = "SELECT count(*), sum(hash(" + expressions + ")) FROM ";
        List<List<@Nullable Object>> expected = run(query + files(input));
        List<List<@Nullable Object>> actual = run(query + files(output));
        if (!actual.equals(expected)) {
            throw new IllegalStateException("rows and checksum are " + actual + " instead of " + expected);
        }
    }
}
