package dev.reactorgpu.io.internal.format;

import java.util.List;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/**
 * The count of NaNs in a chunk's statistics. Spark puts its own, older Parquet structures before ours, and they lack this
 * field. It is then neither read nor written, which only means that fewer row groups can be skipped.
 */
public final class NanCount {
    private static final Statistics.@Nullable _Fields FIELD = Statistics._Fields.findByName("nan_count");
    private static final ColumnIndex.@Nullable _Fields PAGES_FIELD = ColumnIndex._Fields.findByName("nan_counts");

    private NanCount() {}

    public static boolean isKnownToBeZero(Statistics statistics) {
        return FIELD != null
                && statistics.isSet(FIELD)
                && statistics.getFieldValue(FIELD).equals(0L);
    }

    static boolean isKnownToBeZero(ColumnIndex index, int page) {
        return PAGES_FIELD != null
                && index.getFieldValue(PAGES_FIELD) instanceof List<?> counts
                && counts.size() == index.null_pages.size()
                && counts.get(page).equals(0L);
    }

    public static void setToZero(Statistics statistics) {
        if (FIELD != null) {
            statistics.setFieldValue(FIELD, 0L);
        }
    }
}
