package dev.reactorgpu.io.internal.cell;

import dev.reactorgpu.internal.host.Types;
import java.util.EnumSet;
import java.util.Set;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Finds the usual type that holds all of some cells without loss, so that {@link CellParser#lossless} takes each. */
public final class CellInference {
    private static final int MOST_PRECISION = 38;

    private enum Seen {
        TEXT,
        BOOLEAN,
        INTEGER,
        OTHER_NUMBER,
        NAN_OR_INFINITY,
        DATE,
        TIME,
        LOCAL_TIMESTAMP,
        INSTANT
    }

    private final Set<Seen> seen = EnumSet.noneOf(Seen.class);
    private boolean fitsDouble = true;
    private boolean fitsMicroseconds = true;
    private boolean fitsNanoseconds = true;
    private long wholeDigits;
    private long scale;

    /** Takes a cell that is not null. */
    public void add(byte[] text, int from, int to) {
        if (seen.contains(Seen.TEXT)) {
            return;
        }
        Numeral number = Numeral.scan(text, from, to);
        if (number != null) {
            add(number);
        } else if (Numeral.isWord(text, from, to, "true") || Numeral.isWord(text, from, to, "false")) {
            seen.add(Seen.BOOLEAN);
        } else if (Numeral.word(text, from, to) != 0) {
            seen.add(Seen.NAN_OR_INFINITY);
        } else {
            addQuoted(text, from, to);
        }
    }

    /** Takes a cell that its format marks as text, and so is no number or boolean. It may be a date or a time. */
    public void addQuoted(byte[] text, int from, int to) {
        IsoMoment moment = IsoMoment.scan(text, from, to);
        if (moment == null) {
            seen.add(Seen.TEXT);
            return;
        }
        fitsMicroseconds &= moment.in(1_000_000).isPresent();
        fitsNanoseconds &= moment.in(1_000_000_000).isPresent();
        seen.add(
                switch (moment.form()) {
                    case DATE -> Seen.DATE;
                    case TIME -> Seen.TIME;
                    case LOCAL -> Seen.LOCAL_TIMESTAMP;
                    case WITH_OFFSET -> Seen.INSTANT;
                });
    }

    private void add(Numeral number) {
        boolean isLong = number.whole()
                && (number.fits(18, 0)
                        || (number.fits(19, 0) && number.exact().toBigInteger().bitLength() < Long.SIZE));
        seen.add(number.padded() ? Seen.TEXT : isLong ? Seen.INTEGER : Seen.OTHER_NUMBER);
        fitsDouble = fitsDouble && number.survivesAsDouble();
        wholeDigits = Math.max(wholeDigits, number.magnitude());
        scale = Math.max(scale, -number.exponent());
    }

    public void merge(CellInference other) {
        seen.addAll(other.seen);
        fitsDouble &= other.fitsDouble;
        fitsMicroseconds &= other.fitsMicroseconds;
        fitsNanoseconds &= other.fitsNanoseconds;
        wholeDigits = Math.max(wholeDigits, other.wholeDigits);
        scale = Math.max(scale, other.scale);
    }

    public boolean isEmpty() {
        return seen.isEmpty();
    }

    /** Whether no further cell can change the type. */
    public boolean isText() {
        return seen.contains(Seen.TEXT);
    }

    /** Text if there was no cell. */
    public ArrowType type() {
        TimeUnit unit = fitsMicroseconds ? TimeUnit.MICROSECOND : TimeUnit.NANOSECOND;
        if (seen.isEmpty() || only(Seen.NAN_OR_INFINITY) || !(fitsMicroseconds || fitsNanoseconds)) {
            return ArrowType.Utf8.INSTANCE;
        } else if (only(Seen.BOOLEAN)) {
            return ArrowType.Bool.INSTANCE;
        } else if (only(Seen.INTEGER)) {
            return new ArrowType.Int(64, true);
        } else if (only(Seen.INTEGER, Seen.OTHER_NUMBER, Seen.NAN_OR_INFINITY) && fitsDouble) {
            return new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
        } else if (only(Seen.INTEGER, Seen.OTHER_NUMBER) && wholeDigits + scale <= MOST_PRECISION) {
            return Types.decimal(MOST_PRECISION, (int) scale);
        } else if (only(Seen.DATE)) {
            return new ArrowType.Date(DateUnit.DAY);
        } else if (only(Seen.TIME)) {
            return new ArrowType.Time(unit, 64);
        } else if (only(Seen.DATE, Seen.LOCAL_TIMESTAMP)) {
            return new ArrowType.Timestamp(unit, null);
        }
        return only(Seen.INSTANT) ? new ArrowType.Timestamp(unit, "UTC") : ArrowType.Utf8.INSTANCE;
    }

    private boolean only(Seen... allowed) {
        return Set.of(allowed).containsAll(seen);
    }
}
