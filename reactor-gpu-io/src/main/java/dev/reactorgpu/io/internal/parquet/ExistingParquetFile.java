package dev.reactorgpu.io.internal.parquet;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.host.UtcTimestamps;
import dev.reactorgpu.io.internal.format.FieldIds;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.KeyMetadata;
import dev.reactorgpu.io.internal.format.ParquetField;
import dev.reactorgpu.io.internal.schema.Binding;
import dev.reactorgpu.io.internal.schema.ColumnBinder;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import dev.reactorgpu.io.internal.union.Widening;
import dev.reactorgpu.io.internal.write.ExistingFile;
import dev.reactorgpu.io.internal.write.WritePlan;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** The columns and the partition keys in a file's footer. */
record ExistingParquetFile(String path, List<ParquetField> columns, List<Field> keys) implements ExistingFile {
    private static final String REMEDY = "New files must have the dataset's schema.";

    static ExistingParquetFile read(Storage storage, StoredFile file) {
        Footer footer = Footer.read(storage, file);
        return new ExistingParquetFile(
                file.path(), footer.columns(), KeyMetadata.read(footer).keys());
    }

    /** Takes over the dataset's nullability, field ids and kind of timestamp. */
    @Override
    public Schema adapt(Schema data) {
        return new Schema(adapt(data.getFields(), ParquetField.fields(columns)));
    }

    private static List<Field> adapt(List<Field> ours, List<Field> theirs) {
        return ours.stream()
                .map(field -> {
                    int index = Types.find(theirs, field.getName());
                    return index < 0 ? field : adapt(field, theirs.get(index));
                })
                .toList();
    }

    private static Field adapt(Field ours, Field theirs) {
        Field adapted = new Field(
                ours.getName(),
                new FieldType(theirs.isNullable(), UtcTimestamps.typeBeside(ours, theirs), null, ours.getMetadata()),
                adapt(ours.getChildren(), theirs.getChildren()));
        return FieldIds.copy(theirs, UtcTimestamps.marked(adapted, UtcTimestamps.isMarked(theirs)));
    }

    @Override
    public void requireSameSchema(WritePlan plan) {
        List<Field> stored = plan.stored.getFields();
        List<Binding> bindings =
                ColumnBinder.strict(path, "the new data", REMEDY).bind(stored, columns, true);
        List<Field> adapted = adapt(plan.stored).getFields();
        for (int i = 0; i < bindings.size(); i++) {
            if (!hasSameNulls(adapted.get(i), stored.get(i))) {
                throw new DatasetException("Column \"" + bindings.get(i).path() + "\" allows nulls in only one of "
                        + path + " and the new data. " + REMEDY);
            }
        }
        for (Field theirs : keys) {
            int index = Types.find(plan.keys.getFields(), theirs.getName());
            Field ours = index < 0 ? theirs : plan.keys.getFields().get(index);
            if (!Widening.isSame(theirs.getType(), UtcTimestamps.typeBeside(ours, theirs))) {
                throw new DatasetException("Partition column \"" + theirs.getName() + "\" is " + Types.describe(theirs)
                        + " in " + path + " but " + Types.describe(ours) + " in the new data. " + REMEDY);
            }
        }
    }

    private static boolean hasSameNulls(Field a, Field b) {
        return a.isNullable() == b.isNullable()
                && IntStream.range(0, a.getChildren().size())
                        .allMatch(i -> hasSameNulls(
                                a.getChildren().get(i), b.getChildren().get(i)));
    }
}
