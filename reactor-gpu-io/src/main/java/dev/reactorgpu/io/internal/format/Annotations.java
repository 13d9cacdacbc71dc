package dev.reactorgpu.io.internal.format;

import dev.reactorgpu.internal.records.Uuids;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.UUIDType;
import org.jspecify.annotations.Nullable;

/** Carries a logical type that Arrow has no word for, such as UUID or JSON, in a field's metadata to the next file. */
public final class Annotations {
    private static final String KEY = "PARQUET:logical_type";

    private Annotations() {}

    static Map<String, String> keep(LogicalType logical) {
        return Map.of(KEY, Base64.getEncoder().encodeToString(Thrift.write(logical)));
    }

    static @Nullable LogicalType kept(Field field) {
        String text = field.getMetadata().get(KEY);
        if (text == null) {
            return Uuids.isMarked(field) ? LogicalType.UUID(new UUIDType()) : null;
        }
        return RawLogicalType.parse(ByteBuffer.wrap(Base64.getDecoder().decode(text)));
    }

    /** The name of Arrow's extension type for it, if there is one. Not all of Arrow's readers make that from the annotation. */
    public static @Nullable String extensionOf(Field field) {
        LogicalType kept = kept(field);
        if (kept != null && kept.isSetUUID() && field.getType().equals(new ArrowType.FixedSizeBinary(16))) {
            return "arrow.uuid";
        }
        return kept != null && kept.isSetJSON() && field.getType() instanceof ArrowType.Utf8 ? "arrow.json" : null;
    }
}
