package dev.reactorgpu.ops.internal.expr;

import org.jspecify.annotations.Nullable;

/** How an operation is computed in Java, on values in the form that {@link Values} describes. Its kind is the operation's rule for nulls. */
public sealed interface HostForm {
    /** A function of values that are not null. */
    interface Body {
        @Nullable
        Object apply(Object[] arguments);
    }

    /** The result is null, or fails, whenever an argument is or does. */
    non-sealed interface Strict extends HostForm {
        /** Prepares one call, for one thread. */
        Body prepare(Term.Call call);
    }

    /** The operation sees nulls, and decides which arguments are evaluated. Its device form sets the null flag and the fault itself. */
    non-sealed interface Lazy extends HostForm {
        Values.Reader prepare(Values.Reader[] arguments);
    }

    /** The result is the list or the struct of the arguments' values, and is never null. */
    record Parts() implements HostForm {}

    /** The result is a field of the first argument, so that of a stored struct is a stored column. */
    non-sealed interface Child extends HostForm {
        int position(Term.Call call);
    }
}
