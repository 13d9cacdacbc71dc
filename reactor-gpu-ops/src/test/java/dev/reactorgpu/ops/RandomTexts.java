package dev.reactorgpu.ops;

import dev.reactorgpu.testing.Fields;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Seeded texts made of given pieces. */
final class RandomTexts {
    final Random random;

    RandomTexts(long seed) {
        random = new Random(seed);
    }

    <T> T one(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    String some(List<String> pieces, int most) {
        return Stream.generate(() -> one(pieces))
                .limit(random.nextInt(most + 1))
                .collect(Collectors.joining());
    }

    <T> T orNull(T value) {
        return random.nextInt(20) == 0 ? null : value;
    }

    /** Rows with one value each. */
    static List<List<Object>> rows(Stream<String> texts) {
        return texts.map(text -> Fields.row(text)).toList();
    }
}
