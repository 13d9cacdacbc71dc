package dev.reactorgpu.internal.records;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.UUID;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/** UUIDs as Arrow and Parquet store them: 16 bytes, the most significant first. */
public final class Uuids {
    public static final ArrowType TYPE = new ArrowType.FixedSizeBinary(16);

    private static final String EXTENSION = "arrow.uuid";
    private static final String NAME_KEY = ArrowType.ExtensionType.EXTENSION_METADATA_KEY_NAME;

    private Uuids() {}

    public static ColumnEncoder encoder(String name) {
        Map<String, String> extension =
                Map.of(NAME_KEY, EXTENSION, ArrowType.ExtensionType.EXTENSION_METADATA_KEY_METADATA, "");
        Field field = new Field(name, new FieldType(true, TYPE, null, extension), null);
        return new BytesEncoder(field, value -> toBytes((UUID) value), value -> 16);
    }

    /** Whether the field has Arrow's extension type for them. */
    public static boolean isMarked(Field field) {
        return field.getType().equals(TYPE)
                && EXTENSION.equals(field.getMetadata().get(NAME_KEY));
    }

    private static byte[] toBytes(UUID id) {
        return ByteBuffer.allocate(16)
                .putLong(id.getMostSignificantBits())
                .putLong(id.getLeastSignificantBits())
                .array();
    }

    public static UUID fromBytes(byte[] bytes) {
        ByteBuffer view = ByteBuffer.wrap(bytes);
        return new UUID(view.getLong(), view.getLong());
    }

    /** Returns null unless the text has the usual 36 characters. {@link UUID#fromString} would also take shortened groups. */
    public static @Nullable UUID parse(String text) {
        try {
            UUID id = UUID.fromString(text);
            return id.toString().equalsIgnoreCase(text) ? id : null;
        } catch (IllegalArgumentException e) {
            return null;
        }
    }
}
