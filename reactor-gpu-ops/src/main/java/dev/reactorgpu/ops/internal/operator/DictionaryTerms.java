package dev.reactorgpu.ops.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.kernel.RowStage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Computes what depends only on a dictionary's value once for each of its entries, and not for each row. */
final class DictionaryTerms {
    /** A dictionary with so many rows for each entry is worth it even if filters may have left few of those. */
    private static final int REPEATS = 16;

    private final List<RowStage<Columns>> stages = new ArrayList<>();

    /** For each column that has a dictionary's values just now, where they come from. */
    private final Map<Symbol, Entry> entries = new HashMap<>();

    private final long rows;
    private boolean filtered;

    /** A fetch at a position among the stages, and the further columns that its table gets. */
    private record Dictionary(int position, RowStage.Fetch<Columns> fetch, Map<Term, Symbol> added) {}

    /** A term of the dictionary's own column. */
    private record Entry(Dictionary dictionary, Term term) {}

    private DictionaryTerms(long rows) {
        this.rows = rows;
    }

    /** Stages that give the same for so many rows. Terms that can fail stay where they are, since no row may need the entry that fails. */
    static List<RowStage<Columns>> precompute(List<RowStage<Columns>> stages, long rows) {
        DictionaryTerms terms = new DictionaryTerms(rows);
        List<Dictionary> dictionaries = new ArrayList<>();
        for (RowStage<Columns> stage : stages) {
            if (stage instanceof RowStage.Fetch<Columns> fetch && fetch.rows() == RowStage.Rows.DICTIONARY) {
                Dictionary dictionary = new Dictionary(terms.stages.size(), fetch, new LinkedHashMap<>());
                dictionaries.add(dictionary);
                terms.stages.add(stage);
                fetch.columns().forEach(column -> terms.entries.put(column, new Entry(dictionary, column)));
            } else {
                terms.add(stage);
            }
        }
        dictionaries.forEach(terms::extend);
        return terms.stages;
    }

    private void add(RowStage<Columns> stage) {
        Map<Symbol, Entry> passedOn = new HashMap<>();
        if (entries.isEmpty()) {
            stages.add(stage);
        } else if (stage instanceof RowStage.Filter<Columns> filter) {
            stages.add(new RowStage.Filter<>(lookedUp(filter.condition())));
        } else if (stage instanceof RowStage.Project<Columns> project) {
            Map<Symbol, Term> assignments = new LinkedHashMap<>();
            project.assignments().forEach((column, term) -> {
                assignments.put(column, lookedUp(term));
                entryOf(term).ifPresent(entry -> passedOn.put(column, entry));
            });
            stages.add(new RowStage.Project<>(assignments));
        } else {
            stages.add(stage);
        }
        stage.adds().forEach(entries::remove);
        entries.putAll(passedOn);
        filtered |= stage instanceof RowStage.Filter;
    }

    private Optional<Entry> entryOf(Term term) {
        Set<Symbol> columns = term.symbols();
        Entry first = columns.isEmpty() ? null : entries.get(columns.iterator().next());
        if (first == null
                || !term.type().isComparable()
                || term.canFail()
                || !columns.stream()
                        .map(entries::get)
                        .allMatch(entry -> entry != null && entry.dictionary.position == first.dictionary.position)
                || (long) first.dictionary.fetch.table().rows() * (filtered ? REPEATS : 1) > rows) {
            return Optional.empty();
        }
        return Optional.of(
                new Entry(first.dictionary, term.replace(column -> requireNonNull(entries.get(column)).term)));
    }

    private Term lookedUp(Term term) {
        return term.rewrite(part -> part instanceof Term.Call
                ? entryOf(part)
                        .map(entry -> entry.dictionary.added.computeIfAbsent(
                                entry.term, unused -> Symbol.scratch("entry", part.type())))
                        .orElse(null)
                : null);
    }

    private void extend(Dictionary dictionary) {
        if (!dictionary.added.isEmpty()) {
            Map<Symbol, Term> columns = new LinkedHashMap<>();
            dictionary.added.forEach((term, column) -> columns.put(column, term));
            RowStage.Fetch<Columns> fetch = dictionary.fetch;
            stages.set(
                    dictionary.position,
                    new RowStage.Fetch<>(
                            fetch.row(),
                            fetch.table().with(columns),
                            Lists.concat(fetch.columns(), columns.keySet()),
                            fetch.rows()));
        }
    }
}
