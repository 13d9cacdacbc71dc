package dev.reactorgpu.jmh.job;

import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.internal.util.Threads;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.IntStream;

/** Scalars and strings with the columns and ranges of TPC-H's {@code lineitem}, written by DuckDB with its defaults. */
record TableWorkload(long rows, int keys) implements Workload {
    private static final String QUERY = """
            SELECT i // 4 AS orderkey, (hash(i, 1) %% 2000000)::BIGINT AS partkey, (hash(i, 2) %% 100000)::BIGINT AS suppkey,
                (i %% 4 + 1)::INTEGER AS linenumber, (hash(i, 3) %% 50 + 1)::DECIMAL(15, 2) AS quantity,
                ((hash(i, 4) %% 10000000) / 100)::DECIMAL(15, 2) AS price, ((hash(i, 5) %% 11) / 100)::DECIMAL(15, 2) AS discount,
                ((hash(i, 6) %% 9) / 100)::DECIMAL(15, 2) AS tax, ['A', 'N', 'R'][(hash(i, 7) %% 3)::INTEGER + 1] AS returnflag,
                ['F', 'O'][(hash(i, 8) %% 2)::INTEGER + 1] AS linestatus, DATE '1992-01-01' + (hash(i, 9) %% 2500)::INTEGER AS shipdate,
                DATE '1992-01-01' + (hash(i, 10) %% 2500)::INTEGER AS commitdate,
                DATE '1992-01-01' + (hash(i, 11) %% 2500)::INTEGER AS receiptdate,
                ['COLLECT COD', 'DELIVER IN PERSON', 'NONE', 'TAKE BACK RETURN'][(hash(i, 12) %% 4)::INTEGER + 1] AS shipinstruct,
                ['AIR', 'FOB', 'MAIL', 'RAIL', 'REG AIR', 'SHIP', 'TRUCK'][(hash(i, 13) %% 7)::INTEGER + 1] AS shipmode,
                concat_ws(' ', word(i, 14), word(i, 15), word(i, 16), word(i, 17), hash(i, 18) %% 100) AS comment,
                (hash(i, 19) %% %d)::INTEGER AS key
            FROM range(%d, %d) AS numbers(i)""";
    private static final String WORD = """
            CREATE MACRO word(i, salt) AS ['final', 'ironic', 'pending', 'regular', 'express', 'bold', 'even', 'silent', 'deposits',
                'requests', 'accounts', 'packages', 'ideas', 'foxes', 'sleep', 'wake', 'haggle', 'nag', 'quickly', 'slyly',
                'furiously', 'about', 'above', 'the'][(hash(i, salt) % 24)::INTEGER + 1]""";
    private static final int FILES = 16;

    @Override
    public String describe() {
        return String.format(
                Locale.ROOT, "%,d rows like lineitem, %,d keys, written by DuckDB with its defaults", rows, keys);
    }

    @Override
    public boolean compresses() {
        return true;
    }

    @Override
    public void generate(Path folder) {
        Parallel.forEach(
                IntStream.range(0, FILES).boxed().toList(),
                Threads.cores(),
                file -> Sql.run(
                        "SET threads = 1",
                        WORD,
                        "COPY (" + QUERY.formatted(keys, rows * file / FILES, rows * (file + 1) / FILES) + ") TO "
                                + Sql.literal(folder.resolve(file + ".parquet"))));
    }

    @Override
    public void check(Path input, Path output) {
        Sql.requireSameRows(input, output, "key::INTEGER, *COLUMNS(* EXCLUDE (key))");
    }
}
