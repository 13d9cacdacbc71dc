package dev.reactorgpu.io.internal.format;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** The Arrow schema that Arrow's writers put in a footer. It adds durations, zone names and extension types. */
public final class ArrowHints {
    private static final String KEY = "ARROW:schema";

    private ArrowHints() {}

    /** The fields, or none if they could add nothing or cannot be parsed. */
    static List<Field> read(FileMetaData metadata) {
        String text = Footer.value(metadata, KEY);
        if (text == null || metadata.schema.stream().noneMatch(element -> element.type == Type.INT64)) {
            return List.of();
        }
        try {
            return decode(text).getFields();
        } catch (RuntimeException | StackOverflowError e) {
            return List.of();
        }
    }

    /** The footer entry, if the schema has something that Parquet's own cannot say. */
    public static Optional<KeyValue> entry(Schema schema) {
        return schema.getFields().stream().anyMatch(ArrowHints::needsHint)
                ? Optional.of(new KeyValue(KEY).setValue(encode(new Schema(withExtensions(schema.getFields())))))
                : Optional.empty();
    }

    private static boolean needsHint(Field field) {
        return extensionOf(field) != null
                || field.getType() instanceof ArrowType.Duration
                || (field.getType() instanceof ArrowType.Timestamp timestamp
                        && timestamp.getTimezone() != null
                        && !timestamp.getTimezone().equals("UTC"))
                || field.getChildren().stream().anyMatch(ArrowHints::needsHint);
    }

    /** Not all of Arrow's readers make these extension types from Parquet's annotation alone. */
    private static @Nullable String extensionOf(Field field) {
        LogicalType kept = Annotations.kept(field);
        if (kept != null && kept.isSetUUID() && field.getType().equals(new ArrowType.FixedSizeBinary(16))) {
            return "arrow.uuid";
        }
        return kept != null && kept.isSetJSON() && field.getType() instanceof ArrowType.Utf8 ? "arrow.json" : null;
    }

    private static List<Field> withExtensions(List<Field> fields) {
        return fields.stream()
                .map(field -> {
                    String extension = extensionOf(field);
                    Map<String, String> metadata = extension == null
                            ? Map.of()
                            : Map.of(
                                    ArrowType.ExtensionType.EXTENSION_METADATA_KEY_NAME,
                                    extension,
                                    ArrowType.ExtensionType.EXTENSION_METADATA_KEY_METADATA,
                                    "");
                    return new Field(
                            field.getName(),
                            new FieldType(field.isNullable(), field.getType(), null, metadata),
                            withExtensions(field.getChildren()));
                })
                .toList();
    }

    static String encode(Schema schema) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            MessageSerializer.serialize(new WriteChannel(Channels.newChannel(out)), schema);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Base64.getEncoder().encodeToString(out.toByteArray());
    }

    /** Skips the message's length rather than trusting it. Old writers put no continuation marker before it. */
    static Schema decode(String text) {
        ByteBuffer message = ByteBuffer.wrap(Base64.getDecoder().decode(text));
        message.position(message.getInt(0) == -1 ? 8 : 4);
        return MessageSerializer.deserializeSchema(Message.getRootAsMessage(message.slice()));
    }
}
