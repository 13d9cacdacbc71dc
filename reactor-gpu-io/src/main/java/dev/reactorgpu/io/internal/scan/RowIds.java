package dev.reactorgpu.io.internal.scan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.host.RowRanges;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.parquet.format.RowGroup;

/** Names each row of some row groups by an int64: its row group's position in the upper half, and its own in the lower. Immutable. */
public final class RowIds {
    /** What the column of ids is called. It is always the last, so another may have this name too. */
    public static final String NAME = "$row";

    private static final Field FIELD = Field.notNullable(NAME, new ArrowType.Int(Long.SIZE, true));

    private final List<RowGroupRead> rowGroups;
    private final IdentityHashMap<RowGroup, Integer> positions = new IdentityHashMap<>();

    RowIds(List<RowGroupRead> rowGroups) {
        this.rowGroups = rowGroups;
        for (int i = 0; i < rowGroups.size(); i++) {
            positions.put(rowGroups.get(i).metadata(), i);
        }
    }

    /** They are not if a row group is listed twice, or has more rows than a selection can name. */
    boolean areDistinct() {
        return positions.size() == rowGroups.size()
                && rowGroups.stream().allMatch(rowGroup -> rowGroup.rows() < Integer.MAX_VALUE);
    }

    static Schema after(Schema columns) {
        return new Schema(
                Stream.concat(columns.getFields().stream(), Stream.of(FIELD)).toList());
    }

    int position(RowGroupRead rowGroup) {
        return requireNonNull(positions.get(rowGroup.metadata()));
    }

    RowGroupRead rowGroup(int position) {
        return rowGroups.get(position);
    }

    static int position(long id) {
        return (int) (id >>> Integer.SIZE);
    }

    static int row(long id) {
        return (int) id;
    }

    /** The ids of a batch's rows, which the caller owns. */
    Batch of(List<ScanOutput.Span> spans, Backend backend) {
        LongStream.Builder firsts = LongStream.builder();
        IntStream.Builder counts = IntStream.builder();
        for (ScanOutput.Span span : spans) {
            long base = (long) position(span.rowGroup()) << Integer.SIZE;
            RowRanges selected = requireNonNullElseGet(
                    span.rowGroup().selection(),
                    () -> RowRanges.of(0, (int) span.rowGroup().rows()));
            long skip = span.before();
            int left = span.rows();
            for (int i = 0; left > 0; i++) {
                int length = selected.to(i) - selected.from(i);
                if (skip < length) {
                    int count = (int) Math.min(left, length - skip);
                    firsts.add(base + selected.from(i) + skip);
                    counts.add(count);
                    left -= count;
                }
                skip = Math.max(0, skip - length);
            }
        }
        return backend.sequences(firsts.build().toArray(), counts.build().toArray());
    }
}
