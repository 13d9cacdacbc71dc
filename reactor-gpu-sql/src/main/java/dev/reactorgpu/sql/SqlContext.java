package dev.reactorgpu.sql;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.Experimental;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.io.FileSource;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.FrameCache;
import dev.reactorgpu.ops.OpsInternals;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.sql.internal.parser.Name;
import dev.reactorgpu.sql.internal.parser.ParsedQuery;
import dev.reactorgpu.sql.internal.parser.QueryError;
import dev.reactorgpu.sql.internal.parser.QueryText;
import dev.reactorgpu.sql.internal.parser.SyntaxAdapter;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlIdentifier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Tables by name, and SQL over them. A query is a {@link Frame}, which can take further steps, be a table of other queries, or run on a
 * cluster. It holds no rows, so there is nothing to close. Thread-safe.
 */
public final class SqlContext {
    private static final int MOST_CACHED = 256;
    private static final int LONGEST_CACHED = 20_000;

    private static final String WARM_UP = """
            WITH t(k, v, d) AS (VALUES ('a', 1.5, DATE '2000-01-01'))
            SELECT t.k, avg(u.v) / count(*) AS mean, rank() OVER (ORDER BY sum(t.v)) AS place
            FROM t JOIN t u USING (k)
            WHERE t.d + INTERVAL 1 DAY > '2000-01-01' AND t.k LIKE 'a%' AND t.v IN (SELECT max(v) FROM t w WHERE w.k = t.k)
            GROUP BY t.k ORDER BY 2 DESC LIMIT 1""";

    private final NavigableMap<String, Frame> tables = new ConcurrentSkipListMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, Statement> statements = RecentlyUsed.map(MOST_CACHED);

    private volatile @Nullable Function<String, Frame> paths;
    private volatile @Nullable Function<List<String>, Frame> catalog;

    private SqlContext() {}

    /** One without tables, that allows no paths. */
    public static SqlContext create() {
        return new SqlContext();
    }

    /** Gives a frame a name, in the place of any table whose name differs only in case. Frames of earlier queries keep their tables. */
    public synchronized SqlContext register(String name, Frame frame) {
        if (name.isBlank()) {
            throw new IllegalArgumentException("A table needs a name that is not blank.");
        }
        requireNonNull(frame);
        String earlier = tables.ceilingKey(name);
        if (name.equalsIgnoreCase(earlier) && !name.equals(earlier)) {
            tables.remove(name);
        }
        if (tables.put(name, frame) != null) {
            statements.clear();
        }
        return this;
    }

    public SqlContext register(String name, FileSource source) {
        return register(name, Frame.scan(source));
    }

    public SqlContext register(String name, FrameCache cache) {
        return register(name, cache.frame());
    }

    /** Returns whether there was such a table. */
    public synchronized boolean unregister(String name) {
        boolean found = tables.remove(name) != null;
        statements.clear();
        return found;
    }

    /** In alphabetical order. */
    public List<String> tableNames() {
        return List.copyOf(tables.keySet());
    }

    /**
     * Lets queries have a string in the place of a table, as in {@code FROM 'sales/2024'}.
     *
     * @param frames gives the frame for such a string, or refuses it with an {@code IllegalArgumentException}. It is called by
     *     {@code query}, so it should only describe the source. The string is whatever the query's author wrote
     */
    public SqlContext allowPaths(Function<String, Frame> frames) {
        paths = requireNonNull(frames);
        return this;
    }

    /**
     * Lets queries name the tables of a catalog, as in {@code FROM sales.orders}. A table that is registered under such a name comes first.
     *
     * @param frames gives the frame for the two or more parts of a name, as the query spells them, or refuses them with an
     *     {@code IllegalArgumentException}. It is called by {@code query}, so it should only describe the source
     */
    @Experimental
    public SqlContext allowCatalog(Function<List<String>, Frame> frames) {
        catalog = requireNonNull(frames);
        return this;
    }

    /** As {@link #query(String, Map)}, with values for {@code ?} or for {@code $1}, {@code $2} and so on. */
    public Frame query(String sql, @Nullable Object @Nullable ... values) {
        @Nullable Object[] given = values == null ? new Object[1] : values;
        Map<String, @Nullable Object> numbered = new LinkedHashMap<>();
        IntStream.range(0, given.length).forEach(i -> numbered.put(String.valueOf(i + 1), given[i]));
        return query(sql, numbered);
    }

    /**
     * Parses a query on this thread, unless it has done so lately, and looks up its tables. All else waits for a subscription, which fails
     * with an {@link SqlException} for any fault of the query.
     *
     * @param values for the parameters {@code :name} or {@code $name}, each null or a constant that {@link dev.reactorgpu.ops.Expr#lit} takes
     */
    public Frame query(String sql, Map<String, ? extends @Nullable Object> values) {
        try {
            Statement statement = statements.get(sql);
            ParsedQuery query = statement == null ? ParsedQuery.of(sql) : statement.query;
            Map<List<String>, Frame> found = new HashMap<>();
            List<UnresolvedPlan> inputs = query.references().tables().stream()
                    .map(name -> OpsInternals.plan(table(name, found)))
                    .toList();
            if (statement == null || !statement.reads(inputs)) {
                statement = new Statement(query, inputs);
                if (sql.length() <= LONGEST_CACHED) {
                    statements.put(sql, statement);
                }
            }
            return statement.bind(values);
        } catch (QueryError e) {
            QueryText text = new QueryText(sql);
            return OpsInternals.frame(new UnresolvedPlan(Stream.empty(), analyzer -> {
                throw new SqlException(e, text);
            }));
        }
    }

    /** Takes the frames of the paths and the qualified names that the query has had so far. */
    private Frame table(SqlIdentifier identifier, Map<List<String>, Frame> known) {
        Optional<String> path = SyntaxAdapter.path(identifier);
        if (path.isPresent()) {
            Function<String, Frame> frames = paths;
            if (frames == null) {
                throw new QueryError(identifier, "Paths are not allowed here. The tables are " + tableNames() + ".");
            }
            return QueryError.at(
                    identifier, () -> known.computeIfAbsent(List.of(path.get()), unused -> frames.apply(path.get())));
        }
        Name name =
                new Name(String.join(".", identifier.names), identifier.isSimple() && identifier.isComponentQuoted(0));
        Map.Entry<String, Frame> found = tables.ceilingEntry(name.text());
        if (found != null && name.matches(found.getKey())) {
            return found.getValue();
        }
        Function<List<String>, Frame> qualified = catalog;
        if (qualified == null || identifier.isSimple()) {
            throw new QueryError(
                    identifier,
                    name.unknown("table", tableNames())
                            + (qualified == null ? "" : " A table of the catalog needs its namespace."));
        }
        return QueryError.at(identifier, () -> known.computeIfAbsent(List.copyOf(identifier.names), qualified));
    }

    /** Loads the parser and the planner on a thread that may block, which takes about a second. The first query then does not wait for that. */
    public static Mono<Void> warmUp() {
        return Mono.defer(() -> create().query(WARM_UP).explain())
                .subscribeOn(Threads.signals())
                .then();
    }
}
