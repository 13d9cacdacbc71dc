package dev.reactorgpu.ops.internal.function;

import dev.reactorgpu.ops.internal.expr.DeviceForm;
import dev.reactorgpu.ops.internal.expr.Fault;
import dev.reactorgpu.ops.internal.expr.HostForm;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Operation;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Defines a function in stages. Each stage offers only the next decision, so a definition that leaves one out does not compile:
 *
 * <pre>
 * named("sqrt").takes(FLOAT).returns(FLOAT64).neverFails().propagatesNulls().onHost(…).onDevice(…)
 * named("quarter").takes(DATE).expandsTo(…)
 * named("count").takes(ANY).aggregates(…)
 * </pre>
 *
 * <p>The registry finds every public constant of a family that holds the result.
 */
public final class FunctionBuilder {
    private FunctionBuilder() {}

    public static Named named(String name, String... aliases) {
        return new Named(Lists.concat(List.of(name), List.of(aliases)));
    }

    /** Begins an operation that only other functions call, with arguments that they have checked. */
    public static Resolved internal(String name) {
        return Resolved.of(new Signature(List.of(name), List.of(), false), null);
    }

    /** Gives the term for a call whose arguments fit the signature. */
    public interface Resolver {
        Term resolve(TermBuilder t, Operation self, List<Term> arguments);
    }

    /** See {@link Operation#explain}. */
    public interface Explanation {
        String of(Term.Call call, IntFunction<Object> values);
    }

    public record Named(List<String> names) {
        public Declared takes(Parameter... parameters) {
            return new Declared(new Signature(names, List.of(parameters), false));
        }

        /** The last parameter stands for any number of arguments. */
        public Declared takesMany(Parameter... parameters) {
            return new Declared(new Signature(names, List.of(parameters), true));
        }
    }

    public record Declared(Signature signature) {
        public Resolved returns(ValueType type) {
            return resolvedBy((t, self, a) -> t.call(self, type, a.toArray(Term[]::new)));
        }

        /** For a function whose type depends on its arguments, or that checks them further. */
        public Resolved resolvedBy(Resolver resolver) {
            return Resolved.of(signature, resolver);
        }

        /** Ends a function that is spelled with others, which decide about nulls and failures. */
        public ScalarFunction expandsTo(BiFunction<TermBuilder, List<Term>, Term> expansion) {
            return new Expansion(signature, expansion);
        }

        public AggregateFunction aggregates(AggregateFunction.Definition definition) {
            return new AggregateFunction(signature, definition);
        }
    }

    private record Expansion(Signature signature, BiFunction<TermBuilder, List<Term>, Term> expansion)
            implements ScalarFunction {
        @Override
        public Term resolve(TermBuilder t, List<Term> arguments) {
            return expansion.apply(t, signature.coerce(t, arguments));
        }
    }

    public record Resolved(
            Signature signature,
            @Nullable Resolver resolver,
            Function<Term.Call, String> spelling,
            boolean constantList,
            Explanation explanation) {
        private static Resolved of(Signature signature, @Nullable Resolver resolver) {
            return new Resolved(
                    signature,
                    resolver,
                    call -> signature.name() + arguments(call, ", "),
                    false,
                    (call, values) -> Fault.quote(values.apply(0)) + " gives no value of " + call.type());
        }

        private static String arguments(Term.Call call, String separator) {
            return call.arguments().stream().map(Term::toString).collect(Collectors.joining(separator, "(", ")"));
        }

        /** See {@link Operation#spell}. */
        public Resolved spelledBy(Function<Term.Call, String> how) {
            return new Resolved(signature, resolver, how, constantList, explanation);
        }

        /** Plans show it between its arguments. */
        public Resolved infix(String operator) {
            return spelledBy(call -> arguments(call, " " + operator + " "));
        }

        /** Plans show it with the type of its result. */
        public Resolved showingType() {
            return spelledBy(call -> signature.name() + "(" + call.argument(0) + " as " + call.type() + ")");
        }

        /** See {@link Operation#takesConstantList}. */
        public Resolved withConstantList() {
            return new Resolved(signature, resolver, spelling, true, explanation);
        }

        /** Without this, an error only quotes the first argument. */
        public Resolved explainedBy(Explanation reason) {
            return new Resolved(signature, resolver, spelling, constantList, reason);
        }

        public NullRule neverFails() {
            return failsWhen(call -> false);
        }

        /** See {@link Operation#canFail}. */
        public NullRule failsWhen(Predicate<Term.Call> canFail) {
            return new NullRule(this, canFail);
        }
    }

    /** See {@link HostForm}. */
    public record NullRule(Resolved head, Predicate<Term.Call> canFail) {
        public Host<HostForm.Strict> propagatesNulls() {
            return host();
        }

        public Host<HostForm.Lazy> handlesNulls() {
            return host();
        }

        public Host<HostForm.Child> readsChild() {
            return host();
        }

        public Device gathersParts() {
            return host().onHost(new HostForm.Parts());
        }

        private <H extends HostForm> Host<H> host() {
            return host -> device -> new Primitive(head, canFail, host, device);
        }
    }

    public interface Host<H extends HostForm> {
        Device onHost(H form);
    }

    public interface Device {
        Primitive onDevice(DeviceForm form);
    }
}
