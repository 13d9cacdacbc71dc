package dev.reactorgpu.io.internal.filter;

import dev.reactorgpu.internal.host.HostColumn;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A filter as the user wrote it. It has no negation, so an unknown outcome can simply count as false. */
public sealed interface Condition {
    /** A comparison, by the signs of column minus value that satisfy it. */
    record Compare(String column, boolean less, boolean equal, boolean greater, Object value) implements Condition {}

    record NullTest(String column, boolean wantsNull) implements Condition {}

    /**
     * A test that only its maker understands. It serves to skip rows and never to filter them, and stays in this process.
     *
     * @param anyMayMatch borrows some values without nulls, in the type that the dataset gives the column, and returns false
     *     only if none of them matches. Several threads call it at once.
     */
    record ValueTest(String column, Predicate<HostColumn> anyMayMatch, boolean nullMayMatch) implements Condition {}

    record Junction(boolean all, List<Condition> operands) implements Condition {}

    static Condition always() {
        return new Junction(true, List.of());
    }

    default boolean isAlways() {
        return equals(always());
    }

    default Condition and(Condition other) {
        return isAlways() ? other : joined(true, other);
    }

    default Condition or(Condition other) {
        return joined(false, other);
    }

    /** A chain of one kind stays flat, so that its length needs no stack. */
    private Condition joined(boolean all, Condition other) {
        return new Junction(
                all,
                Stream.of(this, other)
                        .flatMap(side -> side instanceof Junction junction && junction.all() == all
                                ? junction.operands().stream()
                                : Stream.of(side))
                        .toList());
    }

    default Stream<String> columns() {
        if (this instanceof Junction junction) {
            return junction.operands().stream().flatMap(Condition::columns).distinct();
        } else if (this instanceof ValueTest test) {
            return Stream.of(test.column());
        }
        return Stream.of(this instanceof Compare compare ? compare.column() : ((NullTest) this).column());
    }
}
