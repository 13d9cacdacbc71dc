package dev.reactorgpu.internal.records;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.NumberCells;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** Reads lists as primitive arrays: with one copy for each, or by widening narrower numbers. It is for one thread at a time. */
public final class ArrayReader {
    private final PrimitiveArray kind;
    private final ArrowType stored;
    private final boolean exact;
    private final HostColumn lists;
    private final HostColumn elements;
    private final String path;
    private final DataWindow window;

    private ArrayReader(PrimitiveArray kind, ArrowType stored, HostColumn lists, String path) {
        this.kind = kind;
        this.stored = stored;
        this.lists = lists;
        this.path = path;
        exact = stored.equals(kind.element);
        elements = lists.child(0);
        window = new DataWindow(path, elements.data());
    }

    /** Returns null if such an array cannot hold every element of the stored type. */
    public static @Nullable ArrayReader of(PrimitiveArray kind, ArrowType stored, HostColumn lists, String path) {
        boolean widens = kind != PrimitiveArray.CHARS
                && stored.getTypeID() == kind.element.getTypeID()
                && lists.child(0).layout().width() < kind.width;
        return widens || stored.equals(kind.element) || stored instanceof ArrowType.Null
                ? new ArrayReader(kind, stored, lists, path)
                : null;
    }

    /** Takes a row that is not null. */
    public Object at(int row) {
        int from = lists.offset(row);
        int length = lists.offset(row + 1) - from;
        for (int i = 0; elements.nullCount() > 0 && i < length; i++) {
            if (elements.isNull(from + i)) {
                throw new GpuException("Column \"" + path + "\" holds a list with a null, which "
                        + kind.type.getSimpleName() + " cannot hold. Use a List.");
            }
        }
        Object array = kind.create(length);
        if (exact) {
            kind.read(window.at((long) kind.width * from, (long) kind.width * length), array);
        } else {
            for (int i = 0; i < length; i++) {
                widen(from + i, array, i);
            }
        }
        return array;
    }

    private void widen(int element, Object array, int index) {
        switch (kind) {
            case SHORTS -> ((short[]) array)[index] = (short) integer(element);
            case INTS -> ((int[]) array)[index] = (int) integer(element);
            case LONGS -> ((long[]) array)[index] = integer(element);
            case FLOATS -> ((float[]) array)[index] = (float) NumberCells.floating(elements, element);
            case DOUBLES -> ((double[]) array)[index] = NumberCells.floating(elements, element);
            case BOOLEANS, CHARS -> throw new IllegalStateException("Nothing widens to " + kind);
        }
    }

    private long integer(int element) {
        return NumberCells.integer(elements, ((ArrowType.Int) stored).getIsSigned(), element);
    }
}
