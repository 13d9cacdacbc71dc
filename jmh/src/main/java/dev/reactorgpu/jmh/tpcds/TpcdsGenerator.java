package dev.reactorgpu.jmh.tpcds;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.ArrowTypes;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.internal.util.Threads;
import io.trino.tpcds.Parallel;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.Column;
import io.trino.tpcds.column.ColumnType;
import io.trino.tpcds.row.TableRow;
import io.trino.tpcds.row.generator.RowGenerator;
import io.trino.tpcds.row.generator.RowGeneratorResult;
import io.trino.tpcds.type.Decimal;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** The rows of one table from {@code io.trino.tpcds}, made on all cores. They do not depend on the number of those. */
final class TpcdsGenerator {
    /** The library counts sales by their orders, of about ten rows each. It cuts only tables of a million or more into chunks. */
    private static final long ORDERS_IN_CHUNK = 100_000;

    private static final int ROWS_IN_TABLE = 500_000;

    private final Table table;
    private final Session session;
    private final Engine engine;
    private final Schema schema;

    TpcdsGenerator(Table table, double scale, GpuContext gpu) {
        this.table = table;
        Session whole = Session.getDefaultSession().withScale(scale);
        long inChunk = table.hasChild() || table.isChild() ? ORDERS_IN_CHUNK : 10 * ORDERS_IN_CHUNK;
        session = whole.withParallelism(Math.toIntExact(1 + whole.getScaling().getRowCount(table) / inChunk));
        engine = Internals.engine(gpu);
        schema = new Schema(
                Stream.of(table.getColumns()).map(TpcdsGenerator::field).toList());
    }

    private static Field field(Column column) {
        ColumnType type = column.getType();
        return Field.nullable(
                column.getName(),
                switch (type.getBase()) {
                    case IDENTIFIER -> column.getName().endsWith("_number") ? ArrowTypes.INT64 : ArrowTypes.INT32;
                    case INTEGER -> ArrowTypes.INT32;
                    case DATE -> ArrowTypes.DATE;
                    case DECIMAL ->
                        ArrowTypes.decimal(
                                type.getPrecision().orElseThrow(),
                                type.getScale().orElseThrow());
                    case VARCHAR, CHAR, TIME -> ArrowTypes.STRING;
                });
    }

    Flux<GpuTable> tables() {
        return Flux.range(1, session.getParallelism())
                .flatMapSequential(
                        number -> Flux.<GpuTable, Chunk>generate(
                                        () -> new Chunk(session.withChunkNumber(number)), (chunk, sink) -> {
                                            if (chunk.next > chunk.last) {
                                                sink.complete();
                                            } else {
                                                sink.next(chunk.nextTable());
                                            }
                                            return chunk;
                                        })
                                .subscribeOn(Schedulers.boundedElastic()),
                        Threads.cores(),
                        3)
                .doOnDiscard(GpuTable.class, GpuTable::close);
    }

    /** It drives the generators itself, because the library's iterator also makes the text of the returns that belong to each sale. */
    private final class Chunk {
        private final Session chunk;
        private final RowGenerator rows;
        private final @Nullable RowGenerator parent;
        private final @Nullable RowGenerator child;
        private final List<RowGenerator> all = new ArrayList<>();
        private final long last;
        private long next;

        Chunk(Session chunk) throws ReflectiveOperationException {
            this.chunk = chunk;
            next = Parallel.splitWork(table, chunk).getFirstRow();
            last = Parallel.splitWork(table, chunk).getLastRow();
            rows = start(table);
            parent = table.isChild() ? start(table.getParent()) : null;
            child = table.hasChild() ? start(table.getChild()) : null;
        }

        private RowGenerator start(Table of) throws ReflectiveOperationException {
            RowGenerator generator =
                    of.getRowGeneratorClass().getDeclaredConstructor().newInstance();
            generator.skipRowsUntilStartingRowNumber(next);
            all.add(generator);
            return generator;
        }

        GpuTable nextTable() {
            try (TableBuilder builder = new TableBuilder(schema.getFields(), engine.hostAllocator())) {
                int count = 0;
                while (next <= last && count < ROWS_IN_TABLE) {
                    RowGeneratorResult result = rows.generateRowAndChildRows(next, chunk, parent, child);
                    if (!result.getRowAndChildRows().isEmpty()) {
                        append(result.getRowAndChildRows().get(0), builder);
                        count++;
                    }
                    if (result.shouldEndRow()) {
                        all.forEach(RowGenerator::consumeRemainingSeedsForRow);
                        next++;
                    }
                }
                return Internals.publish(
                        engine.adopt(builder.build(count), schema, "The generator of " + table.getName()));
            }
        }
    }

    private void append(TableRow row, TableBuilder builder) {
        List<String> values = QuickPrices.valuesOf(row);
        for (int i = 0; i < values.size(); i++) {
            String text = values.get(i);
            ColumnBuilder column = builder.column(i);
            if (text == null || text.isEmpty()) {
                column.appendNull();
                continue;
            }
            ArrowType type = schema.getFields().get(i).getType();
            switch (type.getTypeID()) {
                case Int -> column.appendLong(Long.parseLong(text));
                case Date -> column.appendLong(LocalDate.parse(text).toEpochDay());
                case Decimal ->
                    column.appendDecimal(new BigDecimal(text).setScale(((ArrowType.Decimal) type).getScale()));
                default -> {
                    byte[] bytes = text.getBytes(UTF_8);
                    column.appendBytes(bytes, 0, bytes.length);
                }
            }
        }
    }
}
