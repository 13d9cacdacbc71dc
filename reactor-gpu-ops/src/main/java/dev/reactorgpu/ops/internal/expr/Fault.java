package dev.reactorgpu.ops.internal.expr;

import dev.reactorgpu.error.GpuException;
import java.util.function.IntFunction;

/** Why a value cannot be computed. */
public enum Fault {
    OVERFLOW,
    DIVISION_BY_ZERO,
    BAD_TEXT,
    /** The call's arguments are the two widths, as int32. */
    DIFFERENT_WIDTHS;

    public GpuException in(Term.Call call) {
        return in(call, call::argument);
    }

    /** Takes the values of the call's arguments in the row that failed. It asks only for those that the message names. */
    public GpuException in(Term.Call call, IntFunction<Object> values) {
        return new GpuException(
                switch (this) {
                    case OVERFLOW -> "Overflow in " + call.source() + ": a value does not fit " + call.type() + ".";
                    case DIVISION_BY_ZERO -> "Division by zero in " + call.source() + ".";
                    case BAD_TEXT ->
                        "Bad text in " + call.source() + ": a string does not spell a value of " + call.type() + ".";
                    case DIFFERENT_WIDTHS ->
                        "Different widths in " + call.source() + ": one vector has " + values.apply(0)
                                + " elements and the other has " + values.apply(1) + ".";
                });
    }
}
