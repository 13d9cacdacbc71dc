package dev.reactorgpu.ops;

import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;

import dev.reactorgpu.testing.RandomTables;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;

/** Seeded rows with columns of any type, after the column "n", which counts from 0. */
record NumberedRows(Schema schema, List<List<Object>> rows) {
    static NumberedRows of(long seed, int count) {
        RandomTables random = new RandomTables(seed);
        Schema payload = random.schema();
        List<List<Object>> values = random.rows(payload, count);
        return new NumberedRows(
                new Schema(Stream.concat(Stream.of(field("n", INT64)), payload.getFields().stream())
                        .toList()),
                IntStream.range(0, count)
                        .mapToObj(i -> Model.beside(row((long) i), values.get(i)))
                        .toList());
    }
}
