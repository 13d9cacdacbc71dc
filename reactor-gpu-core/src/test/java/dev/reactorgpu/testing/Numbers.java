package dev.reactorgpu.testing;

import dev.reactorgpu.ArrowFunction;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.MapOptions;
import java.util.stream.LongStream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;

/** Tables of consecutive numbers, for tests that care about sizes and order rather than types. */
public final class Numbers {
    public static final Schema SCHEMA = Fields.schema(Field.notNullable("n", Fields.INT64));
    public static final ArrowFunction IDENTITY = (input, step) -> input;

    private Numbers() {}

    /** Tables on the device that together hold the numbers from 0 on. */
    public static Flux<GpuTable> tables(Rig rig, long count, int rowsInTable) {
        return Flux.<GpuTable, Long>generate(() -> 0L, (index, sink) -> {
                    if (index == count) {
                        sink.complete();
                    } else {
                        sink.next(table(rig, index * rowsInTable, rowsInTable));
                    }
                    return index + 1;
                })
                .transform(GpuFlux.map(
                        () -> IDENTITY, MapOptions.defaults().named("numbers").retryable()));
    }

    public static GpuTable table(Rig rig, long first, int rows) {
        try (VectorSchemaRoot root = VectorSchemaRoot.create(SCHEMA, rig.allocator)) {
            BigIntVector numbers = (BigIntVector) root.getVector(0);
            numbers.allocateNew(rows);
            for (int row = 0; row < rows; row++) {
                numbers.set(row, first + row);
            }
            root.setRowCount(rows);
            return rig.gpu.fromArrow(root);
        }
    }

    /** Reads and closes the tables. */
    public static long[] read(Rig rig, Flux<GpuTable> tables) {
        return rig.rows(tables).stream().mapToLong(row -> (Long) row.get(0)).toArray();
    }

    public static long[] upTo(long count) {
        return LongStream.range(0, count).toArray();
    }
}
