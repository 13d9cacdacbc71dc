package dev.reactorgpu.ops.internal.cudf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.ColumnView;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Lays out the words that a generated kernel reads, and fills in those of constants. */
final class ParameterBlock {
    /** See {@link #describe}. */
    static final int COLUMN_WORDS = 3;

    private final List<Long> words = new ArrayList<>();
    /** What is as long as the user likes goes behind the fixed words, so that it does not move them. */
    private final Map<Integer, Term> tails = new LinkedHashMap<>();

    /** Like the methods that add constants, it gives the first word. */
    int reserve(int count) {
        words.addAll(Collections.nCopies(count, 0L));
        return words.size() - count;
    }

    /** Puts a column's addresses into its reserved words. */
    static void describe(ColumnView column, long[] words, int at) {
        int[] next = {at};
        Launches.describe(column, address -> words[next[0]++] = address);
    }

    /** How many words there are before the tails. */
    int fixedWords() {
        return words.size();
    }

    boolean hasTails() {
        return !tails.isEmpty();
    }

    int add(long value) {
        words.add(value);
        return words.size() - 1;
    }

    int add(Term.Literal literal) {
        int at = reserve(2);
        if (literal.value() instanceof String) {
            tails.put(at, literal);
        } else {
            encode(literal, at);
        }
        return at;
    }

    /** For an operation that takes a list of constants. */
    int addList(Term.Call call) {
        int at = reserve(2);
        tails.put(at, call);
        return at;
    }

    /** Nothing can be added afterwards. */
    long[] finish() {
        tails.forEach(this::appendTail);
        tails.clear();
        return words.stream().mapToLong(Long::longValue).toArray();
    }

    private void appendTail(int at, Term term) {
        if (term instanceof Term.Literal literal) {
            encode(literal, at);
            return;
        }
        List<Term> arguments = ((Term.Call) term).arguments();
        int first = reserve(2 * (arguments.size() - 1));
        set(at, first, arguments.size() - 1);
        for (int i = 1; i < arguments.size(); i++) {
            encode((Term.Literal) arguments.get(i), first + 2 * (i - 1));
        }
    }

    private void encode(Term.Literal literal, int at) {
        Object value = requireNonNull(literal.value());
        if (value instanceof String text) {
            byte[] bytes = text.getBytes(literal.type().is(Kind.STRING) ? UTF_8 : StandardCharsets.ISO_8859_1);
            set(at, 8L * words.size(), bytes.length);
            ByteBuffer padded = ByteBuffer.wrap(Arrays.copyOf(bytes, (int) Sizes.roundUp(bytes.length, 8)))
                    .order(ByteOrder.LITTLE_ENDIAN);
            while (padded.hasRemaining()) {
                words.add(padded.getLong());
            }
        } else if (value instanceof BigDecimal decimal) {
            set(
                    at,
                    decimal.unscaledValue().longValue(),
                    decimal.unscaledValue().shiftRight(64).longValue());
        } else if (value instanceof Double number) {
            set(at, Double.doubleToRawLongBits(number), 0);
        } else {
            set(at, value instanceof Boolean truth ? (truth ? 1 : 0) : (Long) value, 0);
        }
    }

    private void set(int at, long first, long second) {
        words.set(at, first);
        words.set(at + 1, second);
    }
}
