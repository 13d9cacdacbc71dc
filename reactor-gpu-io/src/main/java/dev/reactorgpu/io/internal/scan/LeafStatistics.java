package dev.reactorgpu.io.internal.scan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.reactorgpu.io.internal.cell.Utf8;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.NanCount;
import dev.reactorgpu.io.internal.format.ParquetField;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/**
 * What a footer says about one column of values in its whole file.
 *
 * @param nulls -1 if they were not counted
 * @param limits null unless every row group with a value has some
 * @param hasNoNan whether that is known
 */
public record LeafStatistics(
        ParquetField leaf,
        long bytes,
        long values,
        long nulls,
        @Nullable Limits limits,
        boolean hasNoNan) {
    /** Each is a {@code Double}, a {@code byte[]} for text and bytes, or else a {@code BigInteger} of the stored integer. */
    public record Limits(Object min, Object max) {
        private Limits span(Limits other) {
            return new Limits(
                    compare(min, other.min) <= 0 ? min : other.min, compare(max, other.max) >= 0 ? max : other.max);
        }

        private static int compare(Object left, Object right) {
            if (left instanceof byte[] bytes) {
                return Arrays.compareUnsigned(bytes, (byte[]) right);
            }
            return left instanceof Double number
                    ? number.compareTo((Double) right)
                    : ((BigInteger) left).compareTo((BigInteger) right);
        }
    }

    public static LeafStatistics of(Footer footer, ParquetField leaf) {
        long bytes = 0;
        long values = 0;
        long nulls = 0;
        Limits limits = null;
        boolean isLimited = true;
        boolean hasNoNan = true;
        for (RowGroup group : footer.metadata().row_groups) {
            if (group.num_rows == 0) {
                continue;
            }
            ColumnMetaData chunk = footer.chunk(group, leaf);
            Statistics statistics = requireNonNullElseGet(chunk.statistics, Statistics::new);
            bytes += chunk.total_compressed_size;
            values += chunk.num_values;
            nulls = nulls >= 0 && statistics.isSetNull_count() ? nulls + statistics.null_count : -1;
            if (!statistics.isSetNull_count() || statistics.null_count < chunk.num_values) {
                Limits own = decode(StoredLimits.of(footer, leaf, statistics), leaf);
                isLimited &= own != null;
                limits = limits == null || own == null ? own : limits.span(own);
                hasNoNan &= NanCount.isKnownToBeZero(statistics);
            }
        }
        return new LeafStatistics(leaf, bytes, values, nulls, isLimited ? limits : null, hasNoNan);
    }

    private static @Nullable Limits decode(@Nullable StoredLimits stored, ParquetField leaf) {
        if (stored == null) {
            return null;
        }
        return switch (leaf.field().getType().getTypeID()) {
            case Utf8, Binary, FixedSizeBinary -> new Limits(stored.min(), stored.max());
            case FloatingPoint -> {
                double min = StoredLimits.floating(stored.min());
                double max = StoredLimits.floating(stored.max());
                yield min <= max ? new Limits(min, max) : null;
            }
            default ->
                new Limits(
                        requireNonNull(StoredLimits.integer(stored.min(), leaf)),
                        requireNonNull(StoredLimits.integer(stored.max(), leaf)));
        };
    }
}
