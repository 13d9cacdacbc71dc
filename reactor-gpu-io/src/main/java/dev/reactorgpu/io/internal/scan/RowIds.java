package dev.reactorgpu.io.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import java.util.IdentityHashMap;
import java.util.List;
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
        return ScanOutput.rowNumbers(spans, rowGroup -> (long) position(rowGroup) << Integer.SIZE, backend);
    }
}
