package dev.reactorgpu.jmh.suite;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** Answers the queries' SQL from the same files, in this process and on all cores. */
final class DuckDb implements AutoCloseable {
    private final Connection connection;
    private final Suite suite;

    /** It reads the files for each query, or else loads them into tables of its own now. */
    DuckDb(Suite suite, boolean inMemory) throws SQLException {
        Properties settings = new Properties();
        settings.setProperty("autoinstall_known_extensions", "false");
        settings.setProperty("autoload_known_extensions", "false");
        settings.setProperty("temp_directory", suite.root().resolve(".duckdb").toString());
        connection = DriverManager.getConnection("jdbc:duckdb:", settings);
        this.suite = suite;
        try (Statement statement = connection.createStatement()) {
            for (String table : suite.tableNames()) {
                statement.execute(
                        (inMemory ? "CREATE TABLE " : "CREATE VIEW ") + table + " AS " + suite.rowsInDuckDb(table));
            }
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    /** Its version and threads, as it reports them. */
    String describe() throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery("SELECT version(), current_setting('threads')")) {
            result.next();
            return result.getString(1) + " on " + result.getString(2);
        }
    }

    Answer answer(int query) throws SQLException {
        List<String> statements = suite.sql(query);
        try (Statement statement = connection.createStatement()) {
            for (String preparation : statements.subList(0, statements.size() - 1)) {
                statement.execute(preparation);
            }
            try (ResultSet result = statement.executeQuery(statements.get(statements.size() - 1))) {
                List<List<String>> rows = new ArrayList<>();
                while (result.next()) {
                    List<String> row = new ArrayList<>();
                    for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                        Object value = result.getObject(i);
                        row.add(String.valueOf(
                                value instanceof Timestamp ? result.getObject(i, LocalDateTime.class) : value));
                    }
                    rows.add(row);
                }
                return new Answer(rows);
            }
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
