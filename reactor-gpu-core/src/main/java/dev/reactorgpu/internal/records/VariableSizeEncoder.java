package dev.reactorgpu.internal.records;

/** For a column that has an offset for each row. */
interface VariableSizeEncoder extends ColumnEncoder {
    @Override
    default long fixedBytes() {
        return Integer.BYTES;
    }

    @Override
    default boolean hasVariableSize() {
        return true;
    }
}
