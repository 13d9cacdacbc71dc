package dev.reactorgpu.ops.internal.expr;

import dev.reactorgpu.error.GpuException;

/** Why a value cannot be computed. */
public enum Fault {
    OVERFLOW,
    DIVISION_BY_ZERO,
    BAD_TEXT;

    public GpuException in(Term.Call call) {
        return new GpuException(
                switch (this) {
                    case OVERFLOW -> "Overflow in " + call.source() + ": a value does not fit " + call.type() + ".";
                    case DIVISION_BY_ZERO -> "Division by zero in " + call.source() + ".";
                    case BAD_TEXT ->
                        "Bad text in " + call.source() + ": a string does not spell a value of " + call.type() + ".";
                });
    }
}
