package dev.reactorgpu.ops.internal.exec;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One of {@code count} hash partitions, with seed 0.
 *
 * @param keys for each key, the columns that hold it
 */
public record Part(List<Set<String>> keys, int count, int index) {
    public static Part of(List<String> keys, int count, int index) {
        return new Part(keys.stream().map(Set::of).toList(), count, index);
    }

    public boolean isBy(List<String> columns) {
        return columns.size() == keys.size()
                && IntStream.range(0, keys.size()).allMatch(i -> keys.get(i).contains(columns.get(i)));
    }

    /** A column for each key from among the given ones, if there is one for each. */
    public Optional<List<String>> keysAmong(List<String> columns) {
        List<String> found = keys.stream()
                .flatMap(names -> columns.stream().filter(names::contains).limit(1))
                .toList();
        return found.size() == keys.size() ? Optional.of(found) : Optional.empty();
    }

    /** The same partition, after each column has become the given ones. Null if a key is lost. */
    public static @Nullable Part follow(@Nullable Part part, Function<String, Stream<String>> successors) {
        if (part == null) {
            return null;
        }
        List<Set<String>> keys = part.keys.stream()
                .map(names -> names.stream().flatMap(successors).collect(Collectors.toSet()))
                .toList();
        return keys.contains(Set.<String>of()) ? null : new Part(keys, part.count, part.index);
    }

    public static @Nullable Part within(@Nullable Part part, Collection<String> columns) {
        return follow(part, name -> Stream.of(name).filter(columns::contains));
    }
}
