package dev.reactorgpu.io.internal.schema;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.host.UtcTimestamps;
import dev.reactorgpu.io.internal.format.ParquetField;
import dev.reactorgpu.io.internal.union.Widening;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Says which part of a file fills a field of the output.
 *
 * @param path the field's name for messages
 * @param source null if the file lacks the field, which is then all null unless it has a default
 * @param defaultValue of a struct's field, as it lies in memory
 * @param standIn whether the source is another field, which is read only for its parents' nulls and lengths
 */
public record Binding(
        String path,
        Field target,
        @Nullable ParquetField source,
        List<Binding> children,
        byte @Nullable [] defaultValue,
        boolean standIn) {
    Binding(String path, Field target, @Nullable ParquetField source, List<Binding> children) {
        this(path, target, source, children, null, false);
    }

    public ParquetField node() {
        return requireNonNull(source);
    }

    /** The bound columns of values, in the output's order. */
    public Stream<Binding> leaves() {
        if (source == null) {
            return Stream.empty();
        }
        return source.isLeaf() ? Stream.of(this) : children.stream().flatMap(Binding::leaves);
    }

    /** Whether the file has all of it, with nothing to widen. */
    public boolean isExact() {
        return source != null
                && !standIn
                && Widening.isSame(UtcTimestamps.typeBeside(source.field(), target), target.getType())
                && children.stream().allMatch(Binding::isExact);
    }

    /** Whether the file allows a null somewhere that the output does not. */
    public boolean narrowsNullability() {
        return (source != null && source.field().isNullable() && !target.isNullable())
                || children.stream().anyMatch(Binding::narrowsNullability);
    }
}
