package dev.reactorgpu.sql.internal.parser;

import dev.reactorgpu.ops.internal.expr.Fault;
import dev.reactorgpu.ops.internal.expr.Lists;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/** A name as a query has it. Case counts only in quotes. */
public record Name(String text, boolean quoted) {
    private static final int MOST_EDITS = 3;
    private static final int MOST_LISTED = 20;

    public static Name of(SqlIdentifier identifier, int part) {
        return new Name(identifier.names.get(part), identifier.isComponentQuoted(part));
    }

    public static Name of(SqlNode simple) {
        if (!(simple instanceof SqlIdentifier identifier && identifier.isSimple())) {
            throw new QueryError(simple, "A name without dots is needed here.");
        }
        return of(identifier, 0);
    }

    public boolean matches(@Nullable String other) {
        return quoted ? text.equals(other) : text.equalsIgnoreCase(other);
    }

    /** Those with this name. Among several spellings of it, the exact one wins. */
    public <T> List<T> among(Collection<T> items, Function<T, String> nameOf) {
        List<T> found = Lists.filter(items, item -> matches(nameOf.apply(item)));
        List<T> exact = found.size() < 2 ? found : Lists.filter(found, item -> text.equals(nameOf.apply(item)));
        return exact.isEmpty() ? found : exact;
    }

    /** Says that nothing has this name, and suggests the nearest or else lists a few. */
    public String unknown(String kind, Collection<String> known) {
        String lower = text.toLowerCase(Locale.ROOT);
        LevenshteinDistance edits = new LevenshteinDistance(Math.min(MOST_EDITS, 1 + text.length() / 4));
        Function<String, Integer> distance = name -> edits.apply(lower, name.toLowerCase(Locale.ROOT));
        Set<String> names = new LinkedHashSet<>(known);
        return "There is no " + kind + " " + this + "."
                + names.stream()
                        .filter(name -> distance.apply(name) >= 0)
                        .min(Comparator.comparing(distance))
                        .map(name -> " Did you mean " + Fault.quote(name) + "?")
                        .orElse(
                                names.isEmpty() || names.size() > MOST_LISTED
                                        ? ""
                                        : " The " + kind + "s are " + names + ".");
    }

    @Override
    public String toString() {
        return Fault.quote(text);
    }
}
