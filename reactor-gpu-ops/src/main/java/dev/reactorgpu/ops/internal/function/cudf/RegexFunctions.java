package dev.reactorgpu.ops.internal.function.cudf;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import ai.rapids.cudf.CaptureGroups;
import ai.rapids.cudf.RegexProgram;
import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.LikePattern;
import dev.reactorgpu.ops.internal.function.Parameter;
import dev.reactorgpu.ops.internal.function.Primitive;
import dev.reactorgpu.ops.internal.function.StringFunctions;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Regular expressions. A call's pattern has been rewritten by {@link Patterns} so that it means the same on both backends. */
public final class RegexFunctions {
    public static final Primitive MATCHES = named("matches")
            .takes(Parameter.STRING, Parameter.CONSTANT_STRING)
            .resolvedBy((t, self, a) ->
                    t.call(self, ValueType.BOOL, a.get(0), Literal.of(t.parse(Patterns::portable, a.get(1)))))
            .neverFails()
            .propagatesNulls()
            .onHost(call -> {
                Pattern pattern = Patterns.compile((String) call.constant(1));
                return a -> pattern.matcher((String) a[0]).find();
            })
            .onDevice(CudfForm.of(call -> call.returns(call.column(0)
                    .containsRe(new RegexProgram((String) call.term().constant(1), CaptureGroups.NON_CAPTURE)))));

    /** The call's pattern captures the wanted group alone. The result is null also where it is not found. */
    public static final Primitive EXTRACT = named("extract")
            .takes(Parameter.STRING, Parameter.CONSTANT_STRING, Parameter.CONSTANT_INTEGER)
            .resolvedBy((t, self, a) -> {
                int group = (int) Sizes.clamp((Long) t.constant(a.get(2)), Integer.MIN_VALUE, Integer.MAX_VALUE);
                String pattern = t.parse(written -> Patterns.capturing(written, group), a.get(1));
                return t.call(self, ValueType.STRING, a.get(0), Literal.of(pattern));
            })
            .neverFails()
            .propagatesNulls()
            .onHost(call -> {
                Pattern pattern = Patterns.compile((String) call.constant(1));
                return a -> {
                    Matcher match = pattern.matcher((String) a[0]);
                    return match.find() ? match.group(1) : null;
                };
            })
            .onDevice(CudfForm.of(call -> {
                RegexProgram program = new RegexProgram((String) call.term().constant(1), CaptureGroups.EXTRACT);
                call.returns(call.temporary(call.column(0).extractRe(program))
                        .getColumn(0)
                        .incRefCount());
            }));

    public static final Primitive REPLACE_MATCHES = named("replace_matches")
            .takes(Parameter.STRING, Parameter.CONSTANT_STRING, Parameter.CONSTANT_STRING)
            .resolvedBy((t, self, a) -> t.call(
                    self, ValueType.STRING, a.get(0), Literal.of(t.parse(Patterns::neverEmpty, a.get(1))), a.get(2)))
            .neverFails()
            .propagatesNulls()
            .onHost(call -> {
                Pattern pattern = Patterns.compile((String) call.constant(1));
                String replacement = Matcher.quoteReplacement((String) call.constant(2));
                return a -> pattern.matcher((String) a[0]).replaceAll(replacement);
            })
            .onDevice(CudfForm.of(call -> call.returns(call.column(0)
                    .replaceRegex(
                            new RegexProgram((String) call.term().constant(1), CaptureGroups.NON_CAPTURE),
                            call.text(2)))));

    /** The call's pattern captures only the groups that are used, and the parts of the {@link Replacement} follow it. */
    public static final Primitive REPLACE_GROUPS = named("replace_groups")
            .takes(Parameter.STRING, Parameter.CONSTANT_STRING, Parameter.CONSTANT_STRING)
            .resolvedBy((t, self, a) -> {
                Replacement replacement = t.parse(Replacement::parse, a.get(2));
                String pattern =
                        t.parse(written -> Captures.only(Patterns.neverEmpty(written), replacement.groups()), a.get(1));
                Term[] arguments = Stream.concat(
                                Stream.of(a.get(0), Literal.of(pattern)), replacement.renumbered().parts().stream())
                        .toArray(Term[]::new);
                return t.call(self, ValueType.STRING, arguments);
            })
            .withConstantList()
            .neverFails()
            .propagatesNulls()
            .onHost(call -> {
                Pattern pattern = Patterns.compile((String) call.constant(1));
                Replacement replacement = replacement(call);
                return a -> replacement.replaceAll(pattern.matcher((String) a[0]));
            })
            .onDevice(CudfForm.of(call -> {
                Replacement.CudfSpelling spelling =
                        replacement(call.term()).forCudf((String) call.term().constant(1));
                call.returns(call.column(0)
                        .stringReplaceWithBackrefs(
                                new RegexProgram(spelling.pattern(), CaptureGroups.EXTRACT), spelling.template()));
            }));

    /** Shorter texts are in too many values to be worth a search. */
    private static final int SHORTEST_REQUIRED = 3;

    private RegexFunctions() {}

    /** A LIKE that holds wherever the condition does, if that is a regular expression with enough plain text in it. */
    public static Optional<Term> impliedLike(Term condition) {
        if (!(condition instanceof Term.Call call && call.is(MATCHES) && call.argument(0) instanceof Symbol column)) {
            return Optional.empty();
        }
        List<String> texts = RequiredTexts.of((String) call.constant(1));
        String pattern = texts.stream().map(LikePattern::quote).collect(Collectors.joining("%", "%", "%"));
        return texts.stream().anyMatch(text -> text.length() >= SHORTEST_REQUIRED)
                ? Optional.of(new TermBuilder(call.source()).apply(StringFunctions.LIKE, column, Literal.of(pattern)))
                : Optional.empty();
    }

    private static Replacement replacement(Term.Call call) {
        return new Replacement(
                call.arguments().stream().skip(2).map(Literal.class::cast).toList());
    }
}
