package dev.reactorgpu.iceberg.internal.write;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.iceberg.internal.catalog.IcebergErrors;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Types.NestedField;

/** Reads the partition fields that users write, such as {@code day(time)} or {@code bucket(16, id)}. */
final class PartitionSpecs {
    private static final Pattern CALL = Pattern.compile("(?s)\\s*(\\w+)\\s*\\((.*)\\)\\s*");
    private static final Pattern WIDTH_AND_COLUMN = Pattern.compile("(?s)\\s*([1-9]\\d{0,8})\\s*,(.*)");

    private PartitionSpecs() {}

    static PartitionSpec parse(List<String> fields, Schema schema) {
        PartitionSpec.Builder spec = PartitionSpec.builderFor(schema).caseSensitive(true);
        for (String field : fields) {
            try {
                add(spec, field, schema);
                var unused = spec.build();
            } catch (IllegalArgumentException | ValidationException e) {
                throw new DatasetException("Cannot partition by \"" + field + "\": " + IcebergErrors.describe(e), e);
            }
        }
        return spec.build();
    }

    private static void add(PartitionSpec.Builder spec, String field, Schema schema) {
        Matcher call = CALL.matcher(field);
        if (schema.findField(field) != null || !call.matches()) {
            spec.identity(column(field, schema));
            return;
        }
        String transform = call.group(1).toLowerCase(Locale.ROOT);
        Matcher sized = WIDTH_AND_COLUMN.matcher(call.group(2));
        switch (transform) {
            case "identity" -> spec.identity(column(call.group(2), schema));
            case "year", "years" -> spec.year(column(call.group(2), schema));
            case "month", "months" -> spec.month(column(call.group(2), schema));
            case "day", "days" -> spec.day(column(call.group(2), schema));
            case "hour", "hours" -> spec.hour(column(call.group(2), schema));
            case "bucket", "truncate" -> {
                if (!sized.matches()) {
                    throw new IllegalArgumentException(
                            "it takes a positive number and then a column, as in " + transform + "(16, id)");
                } else if (transform.equals("bucket")) {
                    spec.bucket(column(sized.group(2), schema), Integer.parseInt(sized.group(1)));
                } else {
                    spec.truncate(column(sized.group(2), schema), Integer.parseInt(sized.group(1)));
                }
            }
            default ->
                throw new IllegalArgumentException("the transforms are year, month, day, hour, bucket and truncate");
        }
    }

    private static String column(String name, Schema schema) {
        NestedField field = Optional.ofNullable(schema.findField(name))
                .or(() -> Optional.ofNullable(schema.findField(name.strip())))
                .or(() -> Optional.ofNullable(schema.caseInsensitiveFindField(name.strip())))
                .orElseThrow(() -> new IllegalArgumentException("there is no column \"" + name.strip()
                        + "\". The columns are "
                        + schema.columns().stream().map(NestedField::name).toList()));
        return schema.findColumnName(field.fieldId());
    }

    /** The fields that put rows apart, whatever they are called. */
    static List<String> describe(PartitionSpec spec) {
        return spec.fields().stream()
                .filter(field -> !field.transform().isVoid())
                .map(field -> field.transform() + "(" + spec.schema().findColumnName(field.sourceId()) + ")")
                .toList();
    }
}
