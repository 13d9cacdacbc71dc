package dev.reactorgpu.io.internal.format;

import org.apache.parquet.format.LogicalType;
import org.jspecify.annotations.Nullable;

/** The logical types that Spark 4.0's Parquet structures have no name for. They are told by their ids in the format. */
public enum NewerLogicalType {
    VARIANT(16),
    GEOMETRY(17),
    GEOGRAPHY(18);

    private final int id;

    NewerLogicalType(int id) {
        this.id = id;
    }

    /** Returns null for any other type. */
    static @Nullable NewerLogicalType of(@Nullable LogicalType logical) {
        int id = logical instanceof RawLogicalType raw
                ? raw.id
                : logical != null && logical.isSet() ? logical.getSetField().getThriftFieldId() : 0;
        for (NewerLogicalType type : values()) {
            if (type.id == id) {
                return type;
            }
        }
        return null;
    }

    public static boolean isSpatial(@Nullable LogicalType logical) {
        NewerLogicalType type = of(logical);
        return type == GEOMETRY || type == GEOGRAPHY;
    }

    static boolean isVariant(LogicalType logical) {
        return of(logical) == VARIANT;
    }
}
