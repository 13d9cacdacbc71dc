package dev.reactorgpu.io.internal.encode;

import dev.reactorgpu.io.internal.format.SchemaWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.parquet.format.BoundaryOrder;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Collects the limits of a chunk's data pages. An index cannot leave a page out, so one without limits means no index. */
final class ColumnIndexBuilder {
    /** Text and binary limits are cut to this many bytes, as other writers do. */
    private static final int SHORT_LIMIT = 64;

    private static final ByteBuffer NO_LIMIT = ByteBuffer.allocate(0);

    private final boolean variable;
    private final boolean text;
    private final Comparator<byte[]> order;
    private final ColumnIndex index = new ColumnIndex(
                    new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), BoundaryOrder.UNORDERED)
            .setNull_counts(new ArrayList<>());
    private @Nullable Limits previous;
    private boolean complete = true;
    private boolean ascending = true;
    private boolean descending = true;

    ColumnIndexBuilder(SchemaWriter.LeafPath leaf) {
        ArrowType type = leaf.field().getType();
        variable = leaf.element().type == Type.BYTE_ARRAY;
        text = type instanceof ArrowType.Utf8 || type instanceof ArrowType.LargeUtf8;
        order = LimitOrder.of(leaf);
    }

    /** The limits are null if they are not known, or if the page has only nulls. */
    void addPage(long entries, long nulls, @Nullable Limits limits) {
        index.null_pages.add(nulls == entries);
        index.null_counts.add(nulls);
        if (nulls == entries) {
            index.min_values.add(NO_LIMIT);
            index.max_values.add(NO_LIMIT);
            return;
        }
        Limits stored = limits != null && variable ? new Limits(below(limits.min()), above(limits.max())) : limits;
        if (stored == null || stored.isTooLong()) {
            complete = false;
            return;
        }
        if (previous != null) {
            int mins = order.compare(previous.min(), stored.min());
            int maxes = order.compare(previous.max(), stored.max());
            ascending &= mins <= 0 && maxes <= 0;
            descending &= mins >= 0 && maxes >= 0;
        }
        previous = stored;
        index.min_values.add(ByteBuffer.wrap(stored.min()));
        index.max_values.add(ByteBuffer.wrap(stored.max()));
    }

    private byte[] below(byte[] min) {
        if (min.length <= SHORT_LIMIT) {
            return min;
        }
        int length = SHORT_LIMIT;
        while (length > 0 && continuesCharacter(min[length])) {
            length--;
        }
        return Arrays.copyOf(min, length);
    }

    /** A prefix whose last byte is raised, or the value itself if none can be. Valid UTF-8 stays valid. */
    private byte[] above(byte[] max) {
        for (int length = max.length > SHORT_LIMIT ? SHORT_LIMIT : 0; length > 0; length--) {
            int last = max[length - 1] & 0xFF;
            if (last != 0xFF && !(text && (last == 0x7F || last == 0xBF)) && !continuesCharacter(max[length])) {
                byte[] raised = Arrays.copyOf(max, length);
                raised[length - 1]++;
                return raised;
            }
        }
        return max;
    }

    private boolean continuesCharacter(byte next) {
        return text && (next & 0xC0) == 0x80;
    }

    @Nullable
    ColumnIndex build() {
        return complete
                ? index.setBoundary_order(
                        ascending
                                ? BoundaryOrder.ASCENDING
                                : descending ? BoundaryOrder.DESCENDING : BoundaryOrder.UNORDERED)
                : null;
    }
}
