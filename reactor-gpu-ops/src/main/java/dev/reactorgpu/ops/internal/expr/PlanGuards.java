package dev.reactorgpu.ops.internal.expr;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.expr.Term.Literal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What planning computed from parameters and what it assumed about them, in its order. Replaying that for other values tells whether the
 * plan serves them, and gives the value of each {@link Placeholder}. One thread records, and afterwards any can replay.
 */
public final class PlanGuards {
    private final List<Predicate<Replay>> steps = new ArrayList<>();

    /** By the parameter's name or the call, so that terms that compute the same are equal. */
    private final Map<Object, Literal> placeholders = new HashMap<>();

    /** Stands for a parameter that has this value now. A null stays as it is, since it changes what plans fold and declare. */
    public Literal parameter(String name, Literal first) {
        if (first.value() == null) {
            steps.add(replay -> first.equals(replay.parameters.get(name)));
            return first;
        }
        return placeholder(name, first, replay -> requireNonNull(replay.parameters.get(name)));
    }

    /** Stands for the result of a call on literals, which is {@code first} now and is not null. */
    public Literal result(Term.Call call, Literal first, Function<List<Term>, Term> fold) {
        return placeholder(call.withoutSources(), first, replay -> fold.apply(replay.values(call.arguments())));
    }

    private Literal placeholder(Object key, Literal first, Function<Replay, Term> compute) {
        Literal known = placeholders.get(key);
        if (known == null) {
            known = new Literal(new Placeholder(this, placeholders.size(), first), first.type());
            placeholders.put(key, known);
            steps.add(replay -> compute.apply(replay) instanceof Literal literal
                    && literal.value() != null
                    && replay.slots.add(literal));
        }
        return known;
    }

    void require(List<Term> terms, Predicate<List<Term>> guard) {
        steps.add(replay -> guard.test(replay.values(terms)));
    }

    /** Takes every parameter's value in its declared type. Null if the plan does not serve those. */
    public @Nullable Replay replay(Map<String, Literal> parameters) {
        Replay replay = new Replay(parameters);
        return steps.stream().allMatch(step -> step.test(replay)) ? replay : null;
    }

    /** The values of the placeholders in one run. */
    public static final class Replay {
        private final Map<String, Literal> parameters;
        private final List<Literal> slots = new ArrayList<>();

        private Replay(Map<String, Literal> parameters) {
            this.parameters = parameters;
        }

        /** The literal for a placeholder, and any other term as it is. */
        public Term value(Term term) {
            Placeholder placeholder = Placeholder.of(term);
            return placeholder == null ? term : slots.get(placeholder.slot);
        }

        private List<Term> values(List<Term> terms) {
            return terms.stream().map(this::value).toList();
        }
    }
}
