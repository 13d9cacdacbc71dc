package dev.reactorgpu.ops.internal.expr;

import dev.reactorgpu.ops.internal.expr.Term.Literal;
import java.util.List;
import java.util.function.Function;

/** The types of the string functions. */
public final class Texts {
    private final Terms terms;

    Texts(Terms terms) {
        this.terms = terms;
    }

    private Term text(Term term) {
        return terms.expect(term, ValueType.STRING);
    }

    /** Applies an operation from strings to a string. */
    public Term apply(Op op, List<Term> arguments) {
        return terms.call(
                op, ValueType.STRING, arguments.stream().map(this::text).toArray(Term[]::new));
    }

    public Term length(Term term) {
        return terms.call(Op.LENGTH, ValueType.INT32, text(term));
    }

    public Term substring(Term term, int start, int length) {
        if (start < 1 || length < 0) {
            throw terms.error("the start counts from 1, and the length cannot be negative");
        }
        return terms.call(Op.SUBSTRING, ValueType.STRING, text(term), Literal.of(start), Literal.of(length));
    }

    public Term like(Term term, String pattern) {
        compile(LikePattern::new, pattern);
        return terms.call(Op.LIKE, ValueType.BOOL, text(term), Literal.of(pattern));
    }

    public Term replace(Term term, String target, String replacement) {
        if (target.isEmpty()) {
            throw terms.error("the text to replace is empty");
        }
        return apply(Op.REPLACE, List.of(term, Literal.of(target), Literal.of(replacement)));
    }

    public Term matches(Term term, String regex) {
        return terms.call(Op.MATCHES, ValueType.BOOL, text(term), Literal.of(compile(Patterns::portable, regex)));
    }

    public Term extract(Term term, String regex, int group) {
        String pattern = compile(written -> Patterns.capturing(written, group), regex);
        return apply(Op.EXTRACT, List.of(term, Literal.of(pattern)));
    }

    public Term replaceMatches(Term term, String regex, String replacement) {
        Literal pattern = Literal.of(compile(Patterns::neverEmpty, regex));
        return apply(Op.REPLACE_MATCHES, List.of(term, pattern, Literal.of(replacement)));
    }

    private <T> T compile(Function<String, T> compiler, String pattern) {
        try {
            return compiler.apply(pattern);
        } catch (IllegalArgumentException e) {
            throw terms.error(String.valueOf(e.getMessage()));
        }
    }
}
