package dev.reactorgpu.ops.internal.bind;

import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Terms;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;

/** Turns one expression into a term, unless it is so large that planning it would overflow the stack or never end. */
final class Typing {
    private static final int DEEPEST = 2_000;
    private static final int MOST_OPERATIONS = 100_000;

    private final Syntax whole;
    private final Function<Syntax, Term> leaves;
    private final IdentityHashMap<Term, Integer> sizes = new IdentityHashMap<>();
    private int written;

    private Typing(Syntax whole, Function<Syntax, Term> leaves) {
        this.whole = whole;
        this.leaves = leaves;
    }

    /** Takes what the names and subplans in the expression stand for. */
    static Term of(Syntax expression, Function<Syntax, Term> leaves) {
        return new Typing(expression, leaves).term(expression, 0);
    }

    private Term term(Syntax syntax, int depth) {
        if (!(syntax instanceof Syntax.Apply apply)) {
            return leaves.apply(syntax);
        } else if (depth > DEEPEST) {
            throw tooLarge("it is nested more than " + DEEPEST + " deep");
        }
        List<Term> arguments = new ArrayList<>();
        for (Syntax operand : operands(apply)) {
            arguments.add(term(operand, depth + 1));
        }
        Term term = apply.typing.apply(new Terms(apply.toString()), arguments);
        requireFew(size(term));
        return term;
    }

    private List<Syntax> operands(Syntax.Apply apply) {
        List<Syntax> operands = new ArrayList<>();
        Deque<Syntax> rest = new ArrayDeque<>();
        open(apply, rest);
        while (!rest.isEmpty()) {
            Syntax next = rest.pop();
            if (next instanceof Syntax.Apply inner
                    && inner.typing instanceof Syntax.Junction
                    && inner.typing.equals(apply.typing)) {
                open(inner, rest);
            } else {
                operands.add(next);
            }
        }
        return operands;
    }

    private void open(Syntax.Apply apply, Deque<Syntax> rest) {
        if (!apply.arguments.isEmpty()) {
            requireFew(++written);
        }
        for (int i = apply.arguments.size() - 1; i >= 0; i--) {
            rest.push(apply.arguments.get(i));
        }
    }

    /** The operations that a walk of the term meets. Some functions use an argument several times. */
    private int size(Term term) {
        if (!(term instanceof Term.Call call)) {
            return 0;
        }
        Integer size = sizes.get(call);
        if (size == null) {
            size = (int) Math.min(
                    Integer.MAX_VALUE,
                    1 + call.arguments().stream().mapToLong(this::size).sum());
            sizes.put(call, size);
        }
        return size;
    }

    private void requireFew(int operations) {
        if (operations > MOST_OPERATIONS) {
            throw tooLarge("it takes more than " + MOST_OPERATIONS
                    + " operations, where a part counts each time that it is used");
        }
    }

    private RuntimeException tooLarge(String problem) {
        return new Terms(whole.toString()).error(problem + ". Make columns of its parts with Frame.with");
    }
}
