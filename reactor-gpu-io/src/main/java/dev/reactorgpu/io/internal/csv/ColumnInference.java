package dev.reactorgpu.io.internal.csv;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.io.internal.cell.CellInference;
import dev.reactorgpu.io.internal.filescan.RecordException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the type and the spelling of one column from its cells. Each spelling stays a candidate until a cell rules it out. */
final class ColumnInference {
    private static final Logger LOG = LoggerFactory.getLogger(ColumnInference.class);
    private static final String OR_TEXT = " To keep the column as text, use columnType() or --type.";

    private final @Nullable Field declared;
    private final ValueOptions options;
    private final CellInference plain = new CellInference();
    private final List<Candidate> candidates = new ArrayList<>();
    private boolean semicolons;
    private @Nullable Example first;
    private @Nullable Example withPoint;
    private @Nullable Example withComma;
    private @Nullable Example notNumber;
    /** The cells that look like numbers, less the others. */
    private long numbersAhead;

    private record Candidate(Spelling spelling, Spelling.Rewriter rewriter, CellInference cells) {}

    private record Example(String excerpt, RowCursor.Place place) {
        RecordException ambiguous(String problem) {
            return place.fault(excerpt + problem + OR_TEXT);
        }
    }

    /** @param spellings all that a column of this source may have, in order of preference */
    ColumnInference(@Nullable Field declared, ValueOptions options, Map<Spelling, Spelling.Rewriter> spellings) {
        this.declared = declared;
        this.options = options;
        spellings.forEach((spelling, rewriter) -> {
            if (declared == null
                    || (spelling instanceof DateSpelling ? isDate(declared.getType()) : isNumber(declared.getType()))) {
                candidates.add(new Candidate(spelling, rewriter, new CellInference()));
            }
        });
    }

    static Map<Spelling, Spelling.Rewriter> spellings(ValueOptions options) {
        Map<Spelling, Spelling.Rewriter> all = new LinkedHashMap<>();
        Stream.of(options.dates(), List.of(NumberSpelling.values()), DateSpelling.USUAL, DateSpelling.SHORT_YEARS)
                .<Spelling>flatMap(List::stream)
                .forEach(spelling -> all.put(spelling, spelling.rewriter()));
        return all;
    }

    private static boolean isDate(ArrowType type) {
        return type instanceof ArrowType.Date || type instanceof ArrowType.Timestamp;
    }

    private static boolean isNumber(ArrowType type) {
        return type instanceof ArrowType.Int
                || type instanceof ArrowType.FloatingPoint
                || type instanceof ArrowType.Decimal;
    }

    void add(RowCursor rows, int field) {
        if (rows.isNullValue(field)) {
            return;
        }
        RecordCursor record = rows.record();
        byte[] text = record.bytes();
        int from = record.trimmedFrom(field);
        int to = record.trimmedTo(field);
        plain.add(text, from, to);
        if (first == null) {
            first = example(rows, field);
        }
        int at = from;
        for (; at < to && mayBeInNumber(text[at]); at++) {
            if (text[at] == '.' && withPoint == null) {
                withPoint = example(rows, field);
            } else if (text[at] == ',' && withComma == null) {
                withComma = example(rows, field);
            }
        }
        boolean isNumber = at == to && text[from] > 0 && text[to - 1] >= '0';
        numbersAhead += isNumber ? 1 : -1;
        if (!isNumber && notNumber == null) {
            notNumber = example(rows, field);
        }
        for (int i = candidates.size() - 1; i >= 0; i--) {
            Candidate candidate = candidates.get(i);
            byte[] rewritten = candidate.rewriter.rewrite(text, from, to);
            if (rewritten != null) {
                candidate.cells.add(rewritten, 0, rewritten.length);
            }
            if (rewritten == null || candidate.cells.isText()) {
                candidates.remove(i);
            }
        }
    }

    /** Bytes beyond ASCII count, for the spaces that group digits. */
    private static boolean mayBeInNumber(byte symbol) {
        return (symbol >= '+' && symbol <= '9' && symbol != '/') || symbol == ' ' || symbol < 0;
    }

    private static Example example(RowCursor rows, int field) {
        return new Example(rows.record().excerpt(field), rows.place(field));
    }

    /** Where semicolons separate the fields, a point often groups thousands. */
    void sawDelimiter(char delimiter) {
        semicolons |= delimiter == ';';
    }

    /** Takes in the cells of later rows. */
    void merge(ColumnInference later) {
        plain.merge(later.plain);
        candidates.removeIf(candidate -> later.cells(candidate.spelling).isEmpty());
        candidates.forEach(candidate -> later.cells(candidate.spelling).ifPresent(candidate.cells::merge));
        semicolons |= later.semicolons;
        first = first != null ? first : later.first;
        withPoint = withPoint != null ? withPoint : later.withPoint;
        withComma = withComma != null ? withComma : later.withComma;
        notNumber = notNumber != null ? notNumber : later.notNumber;
        numbersAhead += later.numbersAhead;
    }

    private Optional<CellInference> cells(Spelling spelling) {
        return candidates.stream()
                .filter(candidate -> candidate.spelling.equals(spelling))
                .map(Candidate::cells)
                .findAny();
    }

    private ArrowType typeIn(@Nullable Spelling spelling) {
        return spelling == null
                ? plain.type()
                : cells(spelling).map(CellInference::type).orElse(ArrowType.Utf8.INSTANCE);
    }

    /** Fails if the cells are ambiguous. */
    CsvColumn column(String name) {
        Spelling spelling = spelling();
        if (declared != null) {
            return new CsvColumn(declared, false, spelling);
        }
        ArrowType type = typeIn(spelling);
        boolean isText = type instanceof ArrowType.Utf8;
        if (isText && numbersAhead > 0 && notNumber != null) {
            LOG.warn(
                    "A column of mostly numbers or dates is read as text, because of {} in {}. If that stands for null, use nullText() or --null-text.",
                    notNumber.excerpt,
                    notNumber.place.describe());
        }
        return new CsvColumn(Field.nullable(name, type), true, isText ? null : spelling);
    }

    private @Nullable Spelling spelling() {
        List<DateSpelling> given = fitting(options.dates());
        if (!given.isEmpty()) {
            return given.get(0);
        }
        ArrowType type = declared != null ? declared.getType() : plain.type();
        boolean unknown = declared == null && type instanceof ArrowType.Utf8;
        Spelling number = unknown || isNumber(type) ? numberSpelling(isNumber(type)) : null;
        if (number != null || !(unknown || (isDate(type) && !isDate(plain.type())))) {
            return number;
        }
        List<DateSpelling> usual = fitting(DateSpelling.USUAL);
        List<DateSpelling> doubtful = usual.size() > 1 ? usual : fitting(DateSpelling.SHORT_YEARS);
        if (!doubtful.isEmpty()) {
            throw requireNonNull(first)
                    .ambiguous(" is a date whose order of day, month and year the column does not settle."
                            + " Use datePattern() or --date-pattern, such as "
                            + doubtful.stream().map(DateSpelling::pattern).collect(Collectors.joining(" or ")) + ".");
        }
        return Stream.concat(usual.stream(), options.dates().stream())
                .findFirst()
                .orElse(null);
    }

    private List<DateSpelling> fitting(List<DateSpelling> spellings) {
        return spellings.stream().filter(spelling -> isDate(typeIn(spelling))).toList();
    }

    private @Nullable NumberSpelling numberSpelling(boolean isKnownNumber) {
        NumberSpelling given = options.numbers();
        if (given != null) {
            return isKnownNumber || isNumber(typeIn(given)) ? given : null;
        }
        boolean withCommas = isNumber(typeIn(NumberSpelling.COMMA));
        boolean withPoints = isNumber(typeIn(NumberSpelling.POINT));
        if (withComma != null && withPoint != null && withPoints && !withCommas) {
            return NumberSpelling.POINT;
        } else if (withComma != null && (withCommas || withPoints)) {
            throw withComma.ambiguous(
                    " may have a decimal comma, or a comma between thousands."
                            + " Use decimalComma() or --decimal-comma for the first, and decimalPoint() or --decimal-point for the second.");
        } else if (semicolons && withPoint != null && withCommas && withPoints) {
            throw withPoint.ambiguous(
                    " may have a decimal point, or a point between thousands."
                            + " Use decimalPoint() or --decimal-point for the first, and decimalComma() or --decimal-comma for the second.");
        }
        return null;
    }
}
