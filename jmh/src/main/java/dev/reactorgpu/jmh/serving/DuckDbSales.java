package dev.reactorgpu.jmh.serving;

import dev.reactorgpu.jmh.job.Sql;
import dev.reactorgpu.jmh.serving.Question.Total;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.duckdb.DuckDBConnection;

/** The sales in an in-memory table of DuckDB's own. */
final class DuckDbSales implements AutoCloseable {
    /** A sum of integers has 128 bits, which the driver would turn into a BigInteger for each row. */
    private static final String TOTALS =
            "SELECT shop, sum(amount)::BIGINT, count(*) FROM sales WHERE amount >= ? AND channel = ? GROUP BY shop";

    private final DuckDBConnection database;
    private final List<Connection> connections = new ArrayList<>();

    DuckDbSales(Path folder) throws SQLException {
        Properties settings = new Properties();
        settings.setProperty("autoinstall_known_extensions", "false");
        settings.setProperty("autoload_known_extensions", "false");
        database = DriverManager.getConnection("jdbc:duckdb:", settings).unwrap(DuckDBConnection.class);
        try (Statement statement = database.createStatement()) {
            statement.execute("CREATE TABLE sales AS FROM read_parquet(" + Sql.glob(folder) + ")");
        } catch (SQLException e) {
            database.close();
            throw e;
        }
    }

    String describe() throws SQLException {
        try (Statement statement = database.createStatement();
                ResultSet about = statement.executeQuery(
                        "SELECT 'DuckDB ' || version() || ' on ' || current_setting('threads') || ' threads'")) {
            about.next();
            return about.getString(1);
        }
    }

    /** Each has a connection and a prepared statement of its own, until this is closed. */
    List<Caller> callers(int count) throws SQLException {
        List<Caller> callers = new ArrayList<>();
        while (callers.size() < count) {
            Connection connection = database.duplicate();
            connections.add(connection);
            PreparedStatement statement = connection.prepareStatement(TOTALS);
            callers.add(question -> ask(statement, question));
        }
        return callers;
    }

    private static List<Total> ask(PreparedStatement statement, Question question) throws SQLException {
        statement.setLong(1, question.leastAmount());
        statement.setString(2, question.channel());
        try (ResultSet result = statement.executeQuery()) {
            List<Total> totals = new ArrayList<>();
            while (result.next()) {
                totals.add(new Total(result.getInt(1), result.getLong(2), result.getLong(3)));
            }
            return totals;
        }
    }

    @Override
    public void close() throws SQLException {
        try (database) {
            for (Connection connection : connections) {
                connection.close();
            }
        }
    }
}
