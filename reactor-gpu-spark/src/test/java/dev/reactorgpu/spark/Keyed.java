package dev.reactorgpu.spark;

import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;

import dev.reactorgpu.io.Compression;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.Schema;

/** Datasets of the numbers from 0 on, each with its remainder as a key. */
final class Keyed {
    static final Schema SCHEMA = schema(field("n", INT64), field("k", INT64));

    private Keyed() {}

    static List<List<Object>> rows(long count, long keys) {
        return LongStream.range(0, count).mapToObj(n -> row(n, n % keys)).toList();
    }

    static ParquetSource write(Rig rig, Path folder, long count, long keys) {
        ParquetSink.to(folder)
                .compression(Compression.NONE)
                .maxFileRows(Math.max(1, count / 10))
                .write(rig.tables(SCHEMA, rows(count, keys), 1000))
                .block();
        return ParquetSource.of(folder);
    }

    static List<List<Object>> read(Rig rig, ParquetSource source) {
        return rig.rows(source.select("n", "k").read(rig.gpu)).stream()
                .sorted(Comparator.comparing(row -> (Long) row.get(0)))
                .toList();
    }
}
