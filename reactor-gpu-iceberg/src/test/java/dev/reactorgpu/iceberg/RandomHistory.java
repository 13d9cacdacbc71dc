package dev.reactorgpu.iceberg;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.expressions.UnboundTerm;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.DateType;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.DoubleType;
import org.apache.iceberg.types.Types.FloatType;
import org.apache.iceberg.types.Types.IntegerType;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StringType;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.types.Types.TimestampType;

/** Changes a table at random with Iceberg's own writers. The column "id" stays, and no two rows that it appends have the same. */
final class RandomHistory {
    static final List<Type> PRIMITIVES = Stream.of(
                    "boolean",
                    "int",
                    "long",
                    "float",
                    "double",
                    "decimal(7,2)",
                    "decimal(16,3)",
                    "decimal(30,4)",
                    "date",
                    "time",
                    "timestamp",
                    "timestamptz",
                    "string",
                    "uuid",
                    "fixed[3]",
                    "binary")
            .<Type>map(org.apache.iceberg.types.Types::fromPrimitiveString)
            .toList();

    static final Schema FIRST = new Schema(
            required(1, "id", LongType.get()),
            optional(2, "a", IntegerType.get()),
            optional(3, "b", StringType.get()),
            optional(4, "c", FloatType.get()),
            optional(5, "d", DecimalType.of(7, 2)),
            optional(6, "e", TimestampType.withZone()),
            optional(7, "s", StructType.of(optional(10, "x", IntegerType.get()), optional(11, "y", StringType.get()))),
            optional(
                    8,
                    "l",
                    ListType.ofOptional(
                            12,
                            StructType.of(optional(13, "x", IntegerType.get()), optional(14, "y", DateType.get())))),
            optional(9, "m", MapType.ofOptional(15, 16, StringType.get(), IntegerType.get())));

    final List<String> log = new ArrayList<>();
    private final Table table;
    private final JavaPeer peer;
    private final Random random;
    private long nextId;

    /** Iceberg's generic reader fails once such a field is dropped. */
    private final Set<Integer> equalityKeys = new HashSet<>();

    RandomHistory(Table table, Random random) {
        this.table = table;
        this.random = random;
        peer = new JavaPeer(table);
    }

    <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Few rows where partitions would make a file of each. */
    List<Record> newRecords() {
        return Stream.generate(() -> {
                    Record record = Records.random(table.schema().asStruct(), random);
                    record.setField("id", nextId++);
                    return record;
                })
                .limit(1 + random.nextInt(table.spec().isPartitioned() ? 12 : 300))
                .toList();
    }

    void step() throws IOException {
        table.refresh();
        int choice = nextId == 0 ? 0 : random.nextInt(10);
        if (choice < 3) {
            log.add("append");
            peer.append(newRecords());
        } else if (choice < 6) {
            delete(choice == 3);
        } else {
            try {
                log.add(choice == 6 ? changePartitions() : changeSchema());
            } catch (IllegalArgumentException | ValidationException refusedByIceberg) {
                log.add("nothing");
            }
        }
    }

    private void delete(boolean byEquality) throws IOException {
        List<FileScanTask> files = peer.files();
        if (TableUtil.formatVersion(table) == 1 || files.isEmpty()) {
            log.add("delete a file");
            files.stream()
                    .limit(1)
                    .forEach(task -> table.newDelete().deleteFile(task.file()).commit());
            return;
        }
        FileScanTask chosen = any(files);
        if (byEquality) {
            List<NestedField> keys = fields().stream()
                    .filter(field -> Set.of("int", "long", "string", "date", "boolean")
                                    .contains(field.type().toString())
                            && !nameOf(field).matches("(?s).*\\.(element|key|value).*"))
                    .toList();
            Schema schema = TypeUtil.select(
                    table.schema(),
                    new HashSet<>(List.of(any(keys).fieldId(), any(keys).fieldId())));
            equalityKeys.addAll(TypeUtil.getProjectedIds(schema));
            log.add("delete by " + schema.asStruct());
            // Iceberg 1.12's reader loses one of a file's two nested keys if they have the same hash, as 0 and null do.
            boolean nested =
                    schema.columns().stream().anyMatch(key -> key.type().isStructType());
            List<Record> records = Stream.generate(() -> Records.random(schema.asStruct(), random))
                    .limit(nested ? 1 : 4)
                    .toList();
            table.newRowDelta()
                    .addDeletes(peer.equalityDeletes(schema, records, chosen.spec(), chosen.partition()))
                    .commit();
        } else {
            log.add("delete positions");
            peer.deletePositions(
                    files.stream()
                            .filter(task -> task.spec().equals(chosen.spec())
                                    && task.partition().equals(chosen.partition()))
                            .toList(),
                    task -> LongStream.range(0, task.file().recordCount())
                            .filter(position -> position == 0 || random.nextInt(4) == 0));
        }
    }

    private List<NestedField> fields() {
        return List.copyOf(new TreeMap<>(TypeUtil.indexById(table.schema().asStruct())).values());
    }

    private String nameOf(NestedField field) {
        return table.schema().findColumnName(field.fieldId());
    }

    private String changeSchema() {
        NestedField field = any(fields().stream()
                .filter(each -> each.fieldId() != 1
                        && !List.of("element", "key", "value").contains(each.name()))
                .toList());
        String path = nameOf(field);
        String parent = path.contains(".") ? path.substring(0, path.lastIndexOf('.')) : null;
        // Few names, so that they come back with other ids.
        String name = any(List.of("a", "b", "c", "x", "y", "z"));
        boolean isPartitionSource = table.specs().values().stream()
                .anyMatch(spec -> spec.fields().stream().anyMatch(each -> each.sourceId() == field.fieldId()));
        int choice = random.nextInt(5);
        if (choice == 0) {
            table.updateSchema().renameColumn(path, name).commit();
            return "rename " + path + " to " + name;
        } else if (choice == 1
                && !isPartitionSource
                && !equalityKeys.contains(field.fieldId())
                && field.type().isPrimitiveType()) {
            table.updateSchema()
                    .deleteColumn(path)
                    .addColumn(parent, field.name(), any(PRIMITIVES))
                    .commit();
            return "drop and add " + path;
        } else if (choice == 2 && field.type().isPrimitiveType()) {
            Type.PrimitiveType wider = field.type() instanceof DecimalType decimal
                    ? DecimalType.of(decimal.precision() + 7, decimal.scale())
                    : field.type() instanceof FloatType ? DoubleType.get() : LongType.get();
            table.updateSchema().updateColumn(path, wider).commit();
            return "promote " + path;
        } else if (choice == 3 && TableUtil.formatVersion(table) >= 3) {
            Literal<?> value = any(List.of(Literal.of(7), Literal.of("seven"), Literal.of(new BigDecimal("-7.50"))));
            Type type = value.value() instanceof Integer
                    ? IntegerType.get()
                    : value.value() instanceof String ? StringType.get() : DecimalType.of(20, 2);
            table.updateSchema().addColumn(parent, name, type, value).commit();
            return "add " + parent + "." + name + " with a default";
        }
        table.updateSchema()
                .addColumn(parent, name, any(PRIMITIVES))
                .moveFirst(parent == null ? name : parent + "." + name)
                .commit();
        return "add " + parent + "." + name;
    }

    private String changePartitions() {
        if (table.spec().isPartitioned() && random.nextBoolean()) {
            table.updateSpec().removeField(any(table.spec().fields()).name()).commit();
        } else {
            String column = any(table.schema().columns().stream()
                            .filter(field -> field.type().isPrimitiveType())
                            .toList())
                    .name();
            UnboundTerm<Object> term = any(List.of(
                    Expressions.ref(column),
                    Expressions.bucket(column, 3),
                    Expressions.truncate(column, 2),
                    Expressions.month(column)));
            table.updateSpec().addField("p" + log.size(), term).commit();
        }
        return "partition by " + table.spec().fields();
    }
}
