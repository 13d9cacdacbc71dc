package dev.reactorgpu.ops.internal.expr;

import java.util.function.IntFunction;

/** A function that both backends evaluate. Its result depends on its arguments alone. */
public interface Operation {
    String name();

    /** Whether some values of the call's arguments raise a {@link Fault}. The planner moves no call that can. */
    boolean canFail(Term.Call call);

    /** Whether the arguments after the first are constants that are not null, which the forms take as one list. */
    boolean takesConstantList();

    HostForm host();

    DeviceForm device();

    /** Why a row is a bad value or bad text, given the values of its arguments. It is the end of a sentence. */
    String explain(Term.Call call, IntFunction<Object> values);

    /** The call as plans show it. */
    String spell(Term.Call call);
}
