package dev.reactorgpu.ops.internal.function;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.expr.DeviceForm;
import dev.reactorgpu.ops.internal.expr.HostForm;
import dev.reactorgpu.ops.internal.expr.Operation;
import dev.reactorgpu.ops.internal.expr.Term;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/** A scalar function with code of its own for both backends. Each exists once. */
public final class Primitive implements ScalarFunction, Operation {
    private final FunctionBuilder.Resolved head;
    private final Predicate<Term.Call> canFail;
    private final HostForm host;
    private final DeviceForm device;

    Primitive(FunctionBuilder.Resolved head, Predicate<Term.Call> canFail, HostForm host, DeviceForm device) {
        this.head = head;
        this.canFail = canFail;
        this.host = host;
        this.device = device;
    }

    /** Whether only other functions make calls of it, so that it is not found by its name. */
    public boolean isInternal() {
        return head.resolver() == null;
    }

    @Override
    public Signature signature() {
        return head.signature();
    }

    @Override
    public Term resolve(TermBuilder t, List<Term> arguments) {
        return requireNonNull(head.resolver(), name())
                .resolve(t, this, signature().coerce(t, arguments));
    }

    @Override
    public String name() {
        return signature().name();
    }

    @Override
    public boolean canFail(Term.Call call) {
        return canFail.test(call);
    }

    @Override
    public boolean takesConstantList() {
        return head.constantList();
    }

    @Override
    public HostForm host() {
        return host;
    }

    @Override
    public DeviceForm device() {
        return device;
    }

    @Override
    public String explain(Term.Call call, IntFunction<Object> values) {
        return head.explanation().of(call, values);
    }

    @Override
    public String spell(Term.Call call) {
        return head.spelling().apply(call);
    }

    @Override
    public String toString() {
        return name();
    }
}
