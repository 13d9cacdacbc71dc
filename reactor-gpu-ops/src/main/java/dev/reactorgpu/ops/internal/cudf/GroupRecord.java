package dev.reactorgpu.ops.internal.cudf;

import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.FusedKernels;
import dev.reactorgpu.ops.internal.kernel.KeyRange;
import java.util.ArrayList;
import java.util.List;

/** Where the reductions of a group lie in its record, which {@code grouping.cu} describes, and the statements that work on them. */
final class GroupRecord {
    private final List<State> states = new ArrayList<>();

    /** From the flags on. */
    private int words = 1;

    private enum Form {
        COUNT,
        SUM,
        WIDE_SUM,
        FLOAT_SUM,
        MINIMUM,
        MAXIMUM
    }

    /** Its words are counted from the flags. */
    private record State(FusedKernels.Reduction reduction, Form form, int word, String flag) {}

    GroupRecord(List<FusedKernels.Reduction> reductions) {
        for (FusedKernels.Reduction reduction : reductions) {
            ValueType type = reduction.operand().type();
            Form form = switch (reduction.reducer()) {
                case COUNT -> Form.COUNT;
                case MIN -> Form.MINIMUM;
                case MAX -> Form.MAXIMUM;
                case SUM ->
                    type.is(ValueType.Kind.DECIMAL)
                            ? Form.WIDE_SUM
                            : type.is(ValueType.Kind.FLOAT) ? Form.FLOAT_SUM : Form.SUM;
            };
            states.add(new State(reduction, form, words, (1L << states.size()) + "ULL"));
            words += form == Form.WIDE_SUM ? 2 : 1;
        }
    }

    static boolean holds(FusedKernels.Reduction reduction) {
        ValueType type = reduction.operand().type();
        return switch (reduction.reducer()) {
            case COUNT, SUM -> type.isComparable();
            case MIN, MAX -> KeyRange.suits(type) || (type.isUnsigned() && type.width() < Long.BYTES);
        };
    }

    /** The flags and the states. A record has one word before them. */
    int stateWords() {
        return words;
    }

    /** A lambda for {@code BlockGroups}. */
    String merge() {
        StringBuilder merge =
                new StringBuilder("[](u64* target, int apart, const u64* state) {\nmerge_flags(target, state[0]);\n");
        for (State state : states) {
            String target = "target + " + state.word + " * apart, ";
            String value = "state[" + state.word + "]";
            merge.append(
                            switch (state.form) {
                                case COUNT, SUM -> "merge_sum(" + target + value;
                                case WIDE_SUM ->
                                    "merge_wide_sum(" + target + "target + " + (state.word + 1) + " * apart, " + value
                                            + ", state[" + (state.word + 1) + "]";
                                case FLOAT_SUM -> "merge_float_sum(" + target + value;
                                case MINIMUM, MAXIMUM -> "merge_maximum(" + target + value;
                            })
                    .append(");\n");
        }
        return merge + "}";
    }

    /** Declares the {@code state} of a group that has only this row. */
    void ofRow(PipelineCode code, PipelineValues values) {
        code.line("u64 state[" + words + "] = {};");
        for (State state : states) {
            int n = code.number(values.column(state.reduction.operand()));
            String own = "state[" + state.word + "]";
            String value = "v" + n;
            String assignment = own + " = "
                    + switch (state.form) {
                        case COUNT -> "1";
                        case SUM -> value;
                        case WIDE_SUM -> value + "; state[" + (state.word + 1) + "] = (i128) " + value + " >> 64";
                        case FLOAT_SUM -> "__double_as_longlong(" + value + ")";
                        case MINIMUM -> "~unsigned_order(" + value + ")";
                        case MAXIMUM -> "unsigned_order(" + value + ")";
                    };
            String mayStayZero = switch (state.form) {
                case COUNT, MINIMUM, MAXIMUM -> own + " == 0";
                case SUM, WIDE_SUM, FLOAT_SUM -> value + " <= 0";
            };
            code.line("if (!n" + n + ") { " + assignment + "; if (" + mayStayZero + ") state[0] |= " + state.flag
                    + "; }");
        }
    }

    /** Gives a new symbol the value of one reduction, from the {@code state} of a record. */
    Symbol result(PipelineCode code, int reduction) {
        State state = states.get(reduction);
        Symbol result = Symbol.scratch(
                "reduced",
                state.reduction.reducer().result(state.reduction.operand().type()));
        String own = "state[" + state.word + "]";
        code.bind(
                result,
                switch (state.form) {
                    case COUNT, SUM -> own;
                    case WIDE_SUM -> "wide(state[" + (state.word + 1) + "], " + own + ")";
                    case FLOAT_SUM -> "__longlong_as_double(" + own + ")";
                    case MINIMUM -> "unsigned_order(~" + own + ")";
                    case MAXIMUM -> "unsigned_order(" + own + ")";
                });
        if (state.form != Form.COUNT) {
            code.line("n" + code.number(result) + " = !(state[0] & " + state.flag + ") && !" + own
                    + (state.form == Form.WIDE_SUM ? " && !state[" + (state.word + 1) + "];" : ";"));
        }
        return result;
    }
}
