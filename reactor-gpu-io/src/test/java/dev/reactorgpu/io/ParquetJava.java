package dev.reactorgpu.io;

import dev.reactorgpu.internal.host.Layout;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.ReadSupport;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.example.GroupReadSupport;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Reads and writes with parquet-java's own record reader and writer. */
final class ParquetJava {
    private static final Configuration CONFIGURATION = new Configuration(false);

    private ParquetJava() {}

    static Path write(
            Path file,
            String message,
            UnaryOperator<ExampleParquetWriter.Builder> options,
            int rows,
            ObjIntConsumer<Group> fill)
            throws IOException {
        MessageType type = MessageTypeParser.parseMessageType("message m {" + message + "}");
        try (ParquetWriter<Group> writer = options.apply(ExampleParquetWriter.builder(new LocalOutputFile(file))
                        .withConf(CONFIGURATION)
                        .withType(type))
                .build()) {
            for (int row = 0; row < rows; row++) {
                Group group = new SimpleGroup(type);
                fill.accept(group, row);
                writer.write(group);
            }
        }
        return file;
    }

    static org.apache.parquet.hadoop.metadata.ParquetMetadata footer(String file) throws IOException {
        try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(Path.of(file)))) {
            return reader.getFooter();
        }
    }

    /** Reads a file with standard lists and maps into the form of {@link Values}. */
    static List<List<Object>> read(String file, Schema schema) throws IOException {
        return read(file, schema, UnaryOperator.identity());
    }

    /** All rows of the pages that the page indexes cannot rule out. */
    static List<List<Object>> readPages(String file, Schema schema, FilterPredicate filter) throws IOException {
        return read(
                file,
                schema,
                builder -> builder.withFilter(FilterCompat.get(filter))
                        .useRecordFilter(false)
                        .useStatsFilter(false));
    }

    private static List<List<Object>> read(
            String file, Schema schema, UnaryOperator<ParquetReader.Builder<Group>> options) throws IOException {
        ParquetReader.Builder<Group> builder = new ParquetReader.Builder<>(new LocalInputFile(Path.of(file))) {
            @Override
            protected ReadSupport<Group> getReadSupport() {
                return new GroupReadSupport();
            }
        };
        List<List<Object>> rows = new ArrayList<>();
        try (ParquetReader<Group> reader =
                options.apply(builder.withConf(CONFIGURATION)).build()) {
            for (Group row = reader.read(); row != null; row = reader.read()) {
                rows.add(values(row, schema.getFields()));
            }
        }
        return rows;
    }

    private static List<Object> values(Group group, List<Field> fields) {
        return IntStream.range(0, fields.size())
                .mapToObj(i -> value(group, i, fields.get(i)))
                .toList();
    }

    private static Object value(Group group, int index, Field field) {
        if (group.getFieldRepetitionCount(index) == 0) {
            return null;
        } else if (field.getType() instanceof ArrowType.Struct) {
            return values(group.getGroup(index, 0), field.getChildren());
        } else if (!field.getChildren().isEmpty()) {
            Group list = group.getGroup(index, 0);
            Field element = field.getChildren().get(0);
            return IntStream.range(0, list.getFieldRepetitionCount(0))
                    .mapToObj(i -> field.getType() instanceof ArrowType.Map
                            ? values(list.getGroup(0, i), element.getChildren())
                            : value(list.getGroup(0, i), 0, element))
                    .toList();
        }
        return switch (group.getType().getType(index).asPrimitiveType().getPrimitiveTypeName()) {
            case BOOLEAN -> group.getBoolean(index, 0);
            case FLOAT -> group.getFloat(index, 0);
            case DOUBLE -> group.getDouble(index, 0);
            case INT32 -> integer(group.getInteger(index, 0), field);
            case INT64 -> integer(group.getLong(index, 0), field);
            default -> bytes(group.getBinary(index, 0), field);
        };
    }

    private static Object integer(long value, Field field) {
        int unused = 64 - 8 * Layout.of(field).width();
        return field.getType() instanceof ArrowType.Decimal decimal
                ? BigDecimal.valueOf(value, decimal.getScale())
                : (Object) (value << unused >> unused);
    }

    private static Object bytes(Binary value, Field field) {
        return switch (field.getType().getTypeID()) {
            case Utf8 -> value.toStringUsingUTF8();
            case Decimal ->
                new BigDecimal(new BigInteger(value.getBytes()), ((ArrowType.Decimal) field.getType()).getScale());
            case FloatingPoint -> (long) value.get2BytesLittleEndian();
            default -> HexFormat.of().formatHex(value.getBytes());
        };
    }
}
