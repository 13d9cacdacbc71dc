package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.NumberCells;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.decode.ValueSink;
import dev.reactorgpu.io.internal.filter.Bounds;
import dev.reactorgpu.io.internal.filter.IntegerRange;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.NanCount;
import dev.reactorgpu.io.internal.format.ParquetField;
import dev.reactorgpu.io.internal.schema.Binding;
import dev.reactorgpu.io.internal.value.Malformed;
import java.math.BigInteger;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** Turns the statistics of a column chunk into what filters and planners use. */
final class ChunkStatistics {
    private ChunkStatistics() {}

    /** Takes from a chunk's statistics what can be trusted. The limits are closed with {@code owner}. */
    static Bounds bounds(Footer footer, RowGroup group, Binding column, BufferAllocator allocator, Owned owner) {
        if (!column.node().isLeaf()) {
            return Bounds.UNKNOWN;
        }
        Statistics statistics = footer.chunk(group, column.node()).statistics;
        return statistics == null
                ? Bounds.UNKNOWN
                : bounds(footer, statistics, group.num_rows, column, allocator, owner);
    }

    /** The same for the statistics of any rows of a leaf, such as a page. */
    static Bounds bounds(
            Footer footer, Statistics statistics, long rows, Binding column, BufferAllocator allocator, Owned owner) {
        boolean counted = statistics.isSetNull_count();
        boolean mayBeNull =
                !counted || statistics.null_count != 0 || column.node().field().getType() instanceof ArrowType.Null;
        boolean mayHaveValue = !counted || statistics.null_count != rows;
        StoredLimits stored = StoredLimits.of(footer, column.node(), statistics);
        if (stored != null) {
            try (ColumnBuilder builder = new ColumnBuilder(Layout.of(column.target()), allocator)) {
                ValueSink sink = new ValueSink(column, builder);
                for (byte[] value : List.of(stored.min(), stored.max())) {
                    sink.append(value, 0, value.length);
                }
                HostColumn limits = owner.add(builder.build());
                if (!(column.node().field().getType() instanceof ArrowType.FloatingPoint)) {
                    return new Bounds(mayBeNull, mayHaveValue, limits, 0, 1);
                }
                // Writers leave NaN out of the maximum, or let it spoil both limits.
                boolean sound = NumberCells.floating(limits, 0) <= NumberCells.floating(limits, 1);
                boolean noNan = NanCount.isKnownToBeZero(statistics);
                return new Bounds(mayBeNull, mayHaveValue, limits, sound ? 0 : -1, sound && noNan ? 1 : -1);
            } catch (Malformed | GpuException e) {
                return Bounds.UNKNOWN;
            }
        }
        return new Bounds(mayBeNull, mayHaveValue, null, -1, -1);
    }

    /** Returns null if the statistics do not say, or the column is of another kind. */
    static @Nullable IntegerRange limits(Footer footer, Binding column, @Nullable Statistics statistics, long rows) {
        if (statistics == null
                || !column.node().isLeaf()
                || !column.isExact()
                || !isSigned(column.target().getType())) {
            return null;
        } else if (statistics.isSetNull_count() && statistics.null_count == rows) {
            return IntegerRange.NONE;
        }
        StoredLimits stored = StoredLimits.of(footer, column.node(), statistics);
        Long min = stored == null ? null : decode(stored.min(), column.node());
        Long max = stored == null ? null : decode(stored.max(), column.node());
        return min == null || max == null ? null : new IntegerRange(min, max);
    }

    private static boolean isSigned(ArrowType type) {
        return switch (type.getTypeID()) {
            case Int -> ((ArrowType.Int) type).getIsSigned();
            case Decimal, Date, Timestamp -> true;
            default -> false;
        };
    }

    private static @Nullable Long decode(byte[] bytes, ParquetField node) {
        BigInteger digits = StoredLimits.integer(bytes, node);
        return digits != null && digits.bitLength() < Long.SIZE ? Long.valueOf(digits.longValue()) : null;
    }
}
