package dev.reactorgpu.cli;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "show", description = "Show a dataset's schema and first rows.")
final class ShowCommand extends BaseCommand {
    private static final int WIDEST_CELL = 48;

    @Mixin
    InputOptions input = new InputOptions();

    @Option(names = "--rows", paramLabel = "N", description = "How many rows to show (default: 10).")
    int limit = 10;

    @Override
    void run(GpuContext gpu, CommandLine command) {
        if (limit < 0) {
            throw new IllegalArgumentException("--rows must not be negative.");
        }
        List<Field> fields = requireNonNull(input.source().schema().block()).getFields();
        print(
                command.getOut(),
                fields.stream()
                        .map(field -> List.of(field.getName(), typeOf(field)))
                        .toList());
        command.getOut().println();
        List<List<String>> rows =
                new ArrayList<>(List.of(fields.stream().map(Field::getName).toList()));
        input.source()
                .read(gpu)
                .as(GpuFlux.use(
                        tables -> tables.concatMapIterable(this::firstRows, 1).take(limit)))
                .doOnNext(rows::add)
                .blockLast();
        print(command.getOut(), rows);
    }

    private static String typeOf(Field field) {
        String children = field.getChildren().stream()
                .map(child -> child.getName() + ": " + typeOf(child))
                .collect(Collectors.joining(", "));
        return field.getType()
                + (children.isEmpty() ? "" : "<" + children + ">")
                + (field.isNullable() ? "" : " not null");
    }

    private List<List<String>> firstRows(GpuTable table) {
        try (table;
                BufferAllocator allocator = new RootAllocator();
                VectorSchemaRoot root = table.toArrow(allocator)) {
            return IntStream.range(0, Math.min(limit, root.getRowCount()))
                    .mapToObj(row -> root.getFieldVectors().stream()
                            .map(vector -> cell(vector, row))
                            .toList())
                    .toList();
        }
    }

    private static String cell(FieldVector vector, int row) {
        String text = text(vector, row).replaceAll("\\p{Cntrl}", "?");
        return text.length() <= WIDEST_CELL ? text : text.substring(0, WIDEST_CELL - 3) + "...";
    }

    /** Arrow's own objects show several types as the integers that store them. */
    private static String text(FieldVector vector, int row) {
        if (vector.isNull(row)) {
            return "null";
        } else if (vector instanceof ListVector list) {
            return IntStream.range(list.getElementStartIndex(row), list.getElementEndIndex(row))
                    .limit(WIDEST_CELL)
                    .mapToObj(element -> text(list.getDataVector(), element))
                    .collect(Collectors.joining(", ", "[", "]"));
        } else if (vector instanceof StructVector) {
            return vector.getChildrenFromFields().stream()
                    .map(child -> text(child, row))
                    .collect(Collectors.joining(", ", "{", "}"));
        } else if (vector instanceof Float2Vector halves) {
            return Float.toString(halves.getValueAsFloat(row));
        } else if (vector instanceof DateDayVector days) {
            return LocalDate.ofEpochDay(days.get(row)).toString();
        } else if (vector instanceof BaseIntVector integers) {
            long value = integers.getValueAsLong(row);
            return vector instanceof UInt8Vector ? Long.toUnsignedString(value) : Long.toString(value);
        } else if (vector.getField().getType() instanceof ArrowType.Timestamp type && type.getTimezone() != null) {
            java.time.temporal.ChronoUnit unit =
                    TimeUnit.valueOf(type.getUnit().name() + "S").toChronoUnit();
            return Instant.EPOCH.plus(((TimeStampVector) vector).get(row), unit).toString();
        }
        Object value = vector.getObject(row);
        return value instanceof byte[] bytes ? "0x" + HexFormat.of().formatHex(bytes) : String.valueOf(value);
    }

    private static void print(PrintWriter out, List<List<String>> rows) {
        int[] widths = new int[rows.isEmpty() ? 0 : rows.get(0).size()];
        Arrays.setAll(
                widths,
                column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElse(0));
        for (List<String> row : rows) {
            out.println(IntStream.range(0, widths.length)
                    .mapToObj(column -> row.get(column)
                            + " ".repeat(widths[column] - row.get(column).length()))
                    .collect(Collectors.joining("  "))
                    .stripTrailing());
        }
    }
}
