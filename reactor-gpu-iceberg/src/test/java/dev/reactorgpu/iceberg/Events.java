package dev.reactorgpu.iceberg;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.testing.Rig;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.IntegerType;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.StringType;
import reactor.core.publisher.Flux;

/** A small table for tests. */
final class Events {
    static final Schema SCHEMA = new Schema(
            required(1, "id", LongType.get()),
            optional(2, "kind", StringType.get()),
            optional(3, "n", IntegerType.get()));
    static final PartitionSpec BY_KIND =
            PartitionSpec.builderFor(SCHEMA).identity("kind").build();

    private Events() {}

    /** The kinds are "k0" to "k2", in turn. */
    static List<Record> records(long from, long to, int n) {
        return LongStream.range(from, to)
                .mapToObj(id -> Records.of(SCHEMA, id, "k" + id % 3, n))
                .toList();
    }

    static List<List<Object>> rows(long from, long to, int n) {
        return Records.plain(SCHEMA, records(from, to, n));
    }

    static Flux<GpuTable> tables(Rig rig, long from, long to, int n) {
        return Records.tables(rig, SCHEMA, records(from, to, n));
    }

    static Flux<GpuTable> of(Rig rig, Record... records) {
        return Records.tables(rig, SCHEMA, List.of(records));
    }

    static List<Long> ids(List<List<Object>> rows) {
        return rows.stream().map(row -> (Long) row.get(0)).sorted().toList();
    }

    static List<Long> range(long from, long to) {
        return LongStream.range(from, to).boxed().toList();
    }
}
