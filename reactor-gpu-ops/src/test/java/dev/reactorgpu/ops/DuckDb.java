package dev.reactorgpu.ops;

import java.sql.Array;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Struct;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;

/** A database in memory. It gives values in the forms of {@link dev.reactorgpu.testing.Values}. */
final class DuckDb implements AutoCloseable {
    private final Connection connection;

    DuckDb() throws SQLException {
        connection = DriverManager.getConnection("jdbc:duckdb:");
        execute("SET threads = 1; SET autoinstall_known_extensions = false");
        // An oracle should compute what was written.
        execute("PRAGMA disable_optimizer");
        execute("CREATE MACRO rounded_quotient(a, b) AS sign(a) * sign(b) * ((2 * abs(a) + abs(b)) // (2 * abs(b)))");
    }

    void execute(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException("DuckDB refuses " + sql, e);
        }
    }

    void create(String table, Schema schema, List<List<Object>> rows) {
        execute(SqlRows.create(table, schema, rows));
    }

    List<List<Object>> rows(String query) {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            List<List<Object>> rows = new ArrayList<>();
            int columns = result.getMetaData().getColumnCount();
            while (result.next()) {
                List<Object> row = new ArrayList<>();
                for (int i = 1; i <= columns; i++) {
                    Object value = result.getObject(i);
                    // A java.sql.Timestamp would pass through the machine's time zone.
                    row.add(plain(
                            value instanceof java.sql.Timestamp ? result.getObject(i, LocalDateTime.class) : value));
                }
                rows.add(row);
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException("DuckDB refuses " + query, e);
        }
    }

    /** Turns a constant or a value from JDBC into the form in which tables take and give it. */
    static Object plain(Object value) {
        try {
            if (value instanceof Array list) {
                return Stream.of((Object[]) list.getArray()).map(DuckDb::plain).toList();
            } else if (value instanceof Struct struct) {
                return Stream.of(struct.getAttributes()).map(DuckDb::plain).toList();
            } else if (value instanceof LocalDate date) {
                return date.toEpochDay();
            } else if (value instanceof LocalDateTime time) {
                return ChronoUnit.MICROS.between(LocalDate.EPOCH.atStartOfDay(), time);
            }
            return value;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
