package dev.reactorgpu.jmh.tpch.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Threads;
import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.GenerateUtils;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.SupplierGenerator;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Makes each table in parts, on all cores. The small tables are made of the library's rows. */
public final class Generator {
    /** Keys are drawn as 32-bit numbers. */
    public static final int LARGEST_SCALE = 10_000;

    /** A part of the line items then has about 300,000 rows. */
    private static final int KEYS_IN_PART = 75_000;

    private final double scale;
    private final int keysInPart;
    private final Engine engine;
    private final LargeTables large;

    public Generator(double scale, GpuContext gpu) {
        this(scale, gpu, KEYS_IN_PART);
    }

    Generator(double scale, GpuContext gpu, int keysInPart) {
        if (scale > LARGEST_SCALE) {
            throw new IllegalArgumentException("The largest scale is " + LARGEST_SCALE + ".");
        }
        this.scale = scale;
        this.keysInPart = keysInPart;
        engine = Internals.engine(gpu);
        large = new LargeTables(scale, engine);
    }

    /** A table's parts, which are numbered from 1. */
    record Parts(int count, IntFunction<GpuTable> make) {}

    /** The rows in the order of their keys. */
    public Flux<GpuTable> tables(TpchTable<?> table) {
        Parts parts = parts(table);
        return Flux.range(1, parts.count)
                .flatMapSequential(
                        part -> Mono.<GpuTable>create(sink -> sink.success(parts.make.apply(part)))
                                .subscribeOn(Schedulers.boundedElastic()),
                        Threads.cores(),
                        1);
    }

    Parts parts(TpchTable<?> table) {
        return switch (table.getTableName()) {
            case "lineitem" -> byColumns(table, OrderGenerator.SCALE_BASE, large::lineitem);
            case "orders" -> byColumns(table, OrderGenerator.SCALE_BASE, large::orders);
            case "partsupp" -> byColumns(table, PartGenerator.SCALE_BASE, large::partsupp);
            case "part" -> byRows(table, count(PartGenerator.SCALE_BASE));
            case "customer" -> byRows(table, count(CustomerGenerator.SCALE_BASE));
            case "supplier" -> byRows(table, count(SupplierGenerator.SCALE_BASE));
            default -> byRows(table, 1);
        };
    }

    private int count(int keysInScale) {
        return (int) Math.ceil(scale * keysInScale / keysInPart);
    }

    private Parts byColumns(TpchTable<?> table, int keysInScale, BiFunction<Long, Integer, HostTable> range) {
        int count = count(keysInScale);
        return new Parts(
                count,
                part -> publish(
                        table, range.apply(GenerateUtils.calculateStartIndex(keysInScale, scale, part, count), (int)
                                GenerateUtils.calculateRowCount(keysInScale, scale, part, count))));
    }

    /** The library's own rows of any table. */
    <E extends TpchEntity> Parts byRows(TpchTable<E> table, int count) {
        List<TpchColumn<E>> columns = table.getColumns();
        return new Parts(count, part -> {
            try (TableBuilder builder = new TableBuilder(schema(table).getFields(), engine.hostAllocator())) {
                int rows = 0;
                for (E entity : table.createGenerator(scale, part, count)) {
                    for (int i = 0; i < columns.size(); i++) {
                        append(builder.column(i), columns.get(i), entity);
                    }
                    rows++;
                }
                return publish(table, builder.build(rows));
            }
        });
    }

    private GpuTable publish(TpchTable<?> table, HostTable rows) {
        return Internals.publish(engine.adopt(rows, schema(table), table.getTableName()));
    }

    private static Schema schema(TpchTable<?> table) {
        return new Schema(table.getColumns().stream()
                .map(column -> Field.notNullable(column.getColumnName(), type(column)))
                .toList());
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
