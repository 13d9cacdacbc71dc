package dev.reactorgpu.sql;

import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Row;
import dev.reactorgpu.io.ParquetSource;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Struct;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import reactor.core.publisher.Flux;

/** The same Parquet files as tables of an {@link SqlContext} and of DuckDB. It gives the rows of both as text that is equal if the values are. */
public final class Oracle implements AutoCloseable {
    private static final MathContext FLOAT_DIGITS = new MathContext(11);

    public final SqlContext sql = SqlContext.create();
    private final Connection connection;
    private final Path folder;

    public Oracle(Path folder) throws SQLException {
        this.folder = folder;
        connection = DriverManager.getConnection("jdbc:duckdb:");
        execute("SET threads = 1; SET autoinstall_known_extensions = false; SET TimeZone = 'UTC'");
    }

    /** Takes a query for DuckDB. */
    public Oracle table(String name, String query) throws SQLException {
        Path file = folder.resolve(name + ".parquet");
        execute("CREATE TABLE " + name + " AS " + query + "; COPY " + name + " TO '" + file + "'");
        sql.register(name, ParquetSource.of(file));
        return this;
    }

    void execute(String statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(statements);
        }
    }

    public List<String> expected(String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                List<Object> row = new ArrayList<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    row.add(plain(
                            result.getObject(i) instanceof Timestamp
                                    ? result.getObject(i, LocalDateTime.class)
                                    : result.getObject(i)));
                }
                rows.add(text(row));
            }
            return rows;
        }
    }

    private static Object plain(Object value) throws SQLException {
        if (!(value instanceof Array || value instanceof Struct)) {
            return value instanceof OffsetDateTime time ? time.toInstant() : value;
        }
        List<Object> parts = new ArrayList<>();
        for (Object part :
                value instanceof Array list ? (Object[]) list.getArray() : ((Struct) value).getAttributes()) {
            parts.add(plain(part));
        }
        return parts;
    }

    public static List<String> rows(Flux<GpuTable> tables) {
        return tables.as(GpuFlux.rows()).map(Oracle::text).collectList().block();
    }

    private static String text(Object value) {
        if (value instanceof Row row) {
            return text(row.values());
        } else if (value instanceof List<?> list) {
            return list.stream().map(Oracle::text).toList().toString();
        } else if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
            BigDecimal exact = new BigDecimal(number.toString());
            return (value instanceof Double ? exact.round(FLOAT_DIGITS) : exact)
                    .stripTrailingZeros()
                    .toPlainString();
        }
        return value instanceof String string ? "'" + string + "'" : String.valueOf(value);
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
