package dev.reactorgpu.ops.internal.function;

import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Term;
import java.util.List;
import java.util.function.Function;

/**
 * A function of a group of rows. Partial aggregates, spilling, running windows and Spark's stages all work from its form.
 *
 * <p>A row whose arguments are all null must not change the result. Where there is no row at all, every state column is null.
 */
public record AggregateFunction(Signature signature, Form form) {
    static AggregateFunction of(FunctionBuilder.Declared declared, Form form) {
        return new AggregateFunction(declared.signature(), form);
    }

    public sealed interface Form {}

    /** A few state columns stand for any number of rows. */
    public non-sealed interface Definition extends Form {
        /** Declares the state columns of one call, each with its update and its merge, and returns the finish: the result in terms of them. */
        Term declare(TermBuilder t, AggregateState state, List<Term> arguments);
    }

    /** Like a {@link Definition}, for one value and the order that the call names. */
    public non-sealed interface Ordered extends Form {
        Term declare(TermBuilder t, AggregateState state, Term value, List<Term> keys, List<SortOrder> orders);
    }

    /** The rows of a group are first reduced to bins, and then the bins. Calls with equal bins share that work. */
    public non-sealed interface Binned extends Form {
        /** The key of a value's bin. If the call is {@code distinct}, {@link Bins#weight} counts each bin once. */
        Term bin(TermBuilder t, Term value, boolean distinct);

        /** Declares the state of a bin. The result does what a {@link Definition} does, with the bins as its rows. */
        Function<AggregateState, Term> declare(TermBuilder t, Bins bins, List<Term> arguments);
    }

    /** The values themselves, in the order that the call names. */
    public enum Collected implements Form {
        LIST,
        /** The second argument stands between them. */
        TEXT
    }

    /** One call's view of the bins. The terms that it gives have a value for each bin. */
    public interface Bins {
        AggregateState state();

        Term key();

        /** For the state: the first argument, or null in the rows that the call leaves out. */
        Term value();

        /** How many of the call's values are in the bin. */
        Term weight();

        /** The sum of the weights up to and including this bin, in the order of their keys. */
        Term runningWeight();

        Term totalWeight();
    }
}
