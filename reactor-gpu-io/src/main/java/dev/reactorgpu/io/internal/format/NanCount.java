package dev.reactorgpu.io.internal.format;

import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/**
 * The count of NaNs in a chunk's statistics. Spark puts its own, older Parquet structures before ours, and they lack this
 * field. It is then neither read nor written, which only means that fewer row groups can be skipped.
 */
public final class NanCount {
    private static final Statistics.@Nullable _Fields FIELD = Statistics._Fields.findByName("nan_count");

    private NanCount() {}

    public static boolean isKnownToBeZero(Statistics statistics) {
        return FIELD != null
                && statistics.isSet(FIELD)
                && statistics.getFieldValue(FIELD).equals(0L);
    }

    public static void setToZero(Statistics statistics) {
        if (FIELD != null) {
            statistics.setFieldValue(FIELD, 0L);
        }
    }
}
