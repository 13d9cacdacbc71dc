package dev.reactorgpu.jmh.tpch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.io.Compression;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.ops.Frame;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The eight tables at one scale, each as a folder of Parquet files that this project's sink wrote. */
record TpchData(Path folder, double scale) {
    /** A part of the largest table has about 300,000 rows. */
    private static final int PARTS_IN_SCALE = 20;

    private static final long ROWS_IN_FILE = 4_000_000;

    static List<String> tableNames() {
        return TpchTable.getTables().stream().map(TpchTable::getTableName).toList();
    }

    Path table(String name) {
        return folder.resolve("scale-"
                        + BigDecimal.valueOf(scale).stripTrailingZeros().toPlainString())
                .resolve(name);
    }

    Frame scan(String name) {
        return Frame.scan(ParquetSource.of(table(name)));
    }

    private boolean exists(String name) {
        return Files.exists(table(name).resolve("_SUCCESS"));
    }

    boolean isComplete() {
        return tableNames().stream().allMatch(this::exists);
    }

    /** Writes the tables that are missing. */
    void generate(GpuContext gpu) {
        TpchTable.getTables().stream()
                .filter(table -> !exists(table.getTableName()))
                .forEach(table -> generate(table, gpu));
    }

    private <E extends TpchEntity> void generate(TpchTable<E> table, GpuContext gpu) {
        Schema schema = new Schema(table.getColumns().stream()
                .map(column -> Field.notNullable(column.getColumnName(), type(column)))
                .toList());
        int parts = (int) Math.ceil(scale * PARTS_IN_SCALE);
        Flux.range(1, parts)
                .flatMapSequential(
                        part -> Mono.fromCallable(() -> part(table, schema, part, parts, gpu))
                                .subscribeOn(Schedulers.boundedElastic()),
                        Threads.cores(),
                        1)
                .as(ParquetSink.to(table(table.getTableName()))
                        .mode(WriteMode.OVERWRITE)
                        .compression(Compression.SNAPPY)
                        .maxFileRows(ROWS_IN_FILE)::write)
                .block();
    }

    private static ArrowType type(TpchColumn<?> column) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER -> new ArrowType.Int(64, true);
            case INTEGER -> new ArrowType.Int(32, true);
            case DATE -> new ArrowType.Date(DateUnit.DAY);
            case DOUBLE -> Types.decimal(15, 2);
            case VARCHAR -> ArrowType.Utf8.INSTANCE;
        };
    }

    private <E extends TpchEntity> GpuTable part(
            TpchTable<E> table, Schema schema, int part, int parts, GpuContext gpu) {
        Engine engine = Internals.engine(gpu);
        List<TpchColumn<E>> columns = table.getColumns();
        try (TableBuilder builder = new TableBuilder(schema.getFields(), engine.hostAllocator())) {
            int rows = 0;
            for (E entity : table.createGenerator(scale, part, parts)) {
                for (int i = 0; i < columns.size(); i++) {
                    append(builder.column(i), columns.get(i), entity);
                }
                rows++;
            }
            return Internals.publish(engine.adopt(builder.build(rows), schema, table.getTableName()));
        }
    }

    private static <E extends TpchEntity> void append(ColumnBuilder builder, TpchColumn<E> column, E entity) {
        switch (column.getType().getBase()) {
            case IDENTIFIER -> builder.appendLong(column.getIdentifier(entity));
            case INTEGER -> builder.appendLong(column.getInteger(entity));
            case DATE -> builder.appendLong(column.getDate(entity));
            case DOUBLE -> builder.appendLong(Math.round(100 * column.getDouble(entity)));
            case VARCHAR -> {
                byte[] bytes = column.getString(entity).getBytes(UTF_8);
                builder.appendBytes(bytes, 0, bytes.length);
            }
        }
    }
}
