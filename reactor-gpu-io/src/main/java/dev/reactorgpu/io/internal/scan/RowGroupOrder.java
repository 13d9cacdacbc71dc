package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.filter.Bounds;
import dev.reactorgpu.io.internal.value.Malformed;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * An order of a column's values, by which row groups are visited.
 *
 * @param value gives a value that is not null, in a form that outlives its column
 * @param ascending compares two such values
 */
public record RowGroupOrder(
        String column,
        boolean descending,
        boolean nullsFirst,
        BiFunction<HostColumn, Integer, Object> value,
        Comparator<Object> ascending) {
    /**
     * Row groups, from the one that may have the first value.
     *
     * @param clustered whether the first one's values rule out most of the others
     */
    record Sorted(List<RowGroupRead> rowGroups, boolean clustered) {}

    /** Where a row group's values begin and end in the order, as far as that is known. */
    private record Extent(
            RowGroupRead rowGroup,
            Place place,
            @Nullable Object first,
            @Nullable Object last) {}

    private enum Place {
        LEADING_NULLS,
        KNOWN,
        UNKNOWN,
        TRAILING_NULLS
    }

    Sorted sort(List<RowGroupRead> rowGroups, BufferAllocator allocator) {
        Comparator<Object> order = descending ? ascending.reversed() : ascending;
        List<Extent> extents = rowGroups.stream()
                .map(rowGroup -> extent(rowGroup, allocator))
                .sorted(Comparator.comparing(Extent::place)
                        .thenComparing(
                                (a, b) -> a.first == null || b.first == null ? 0 : order.compare(a.first, b.first)))
                .toList();
        Object end = extents.isEmpty() ? null : extents.get(0).last;
        long ruledOut = extents.stream()
                .skip(1)
                .filter(extent -> extent.place == Place.TRAILING_NULLS
                        || (end != null && extent.first != null && order.compare(extent.first, end) >= 0))
                .count();
        return new Sorted(extents.stream().map(Extent::rowGroup).toList(), 2 * ruledOut > extents.size());
    }

    private Extent extent(RowGroupRead rowGroup, BufferAllocator allocator) {
        try (Owned owned = new Owned()) {
            Bounds bounds = rowGroup.bounds(column, allocator, owned);
            if (nullsFirst && bounds.mayBeNull()) {
                return new Extent(rowGroup, Place.LEADING_NULLS, null, null);
            } else if (!bounds.mayHaveValue()) {
                return new Extent(rowGroup, Place.TRAILING_NULLS, null, null);
            }
            Object first = limit(bounds, descending ? bounds.max() : bounds.min());
            Object last = limit(bounds, descending ? bounds.min() : bounds.max());
            return new Extent(rowGroup, first == null ? Place.UNKNOWN : Place.KNOWN, first, last);
        } catch (RuntimeException e) {
            throw Malformed.in(rowGroup.file().path(), e);
        }
    }

    private @Nullable Object limit(Bounds bounds, int row) {
        HostColumn limits = bounds.limits();
        return limits == null || row < 0 ? null : value.apply(limits, row);
    }
}
