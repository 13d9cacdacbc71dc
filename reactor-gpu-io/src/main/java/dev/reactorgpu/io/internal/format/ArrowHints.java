package dev.reactorgpu.io.internal.format;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.Type;

/** The Arrow schema that Arrow's writers put in a footer. It adds two things to Parquet's: durations and zone names. */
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
                ? Optional.of(new KeyValue(KEY).setValue(encode(schema)))
                : Optional.empty();
    }

    private static boolean needsHint(Field field) {
        return field.getType() instanceof ArrowType.Duration
                || (field.getType() instanceof ArrowType.Timestamp timestamp
                        && timestamp.getTimezone() != null
                        && !timestamp.getTimezone().equals("UTC"))
                || field.getChildren().stream().anyMatch(ArrowHints::needsHint);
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
