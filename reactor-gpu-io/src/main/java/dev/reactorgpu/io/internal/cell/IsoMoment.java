package dev.reactorgpu.io.internal.cell;

import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A date, a time or both in ISO 8601's extended form. {@code java.time}'s parser would throw for each
 * cell that is something else. {@code moments.cu} has the device's.
 *
 * @param seconds since the epoch, or since midnight for a time
 */
record IsoMoment(Form form, long seconds, int nanos) {
    private static final int DAY = 86_400;
    private static final int BILLION = 1_000_000_000;

    enum Form {
        DATE,
        TIME,
        LOCAL,
        WITH_OFFSET
    }

    static @Nullable IsoMoment scan(byte[] text, int from, int to) {
        Cursor cursor = new Cursor(text, from, to);
        IsoMoment moment = to - from > 2 && text[from + 2] == ':' ? cursor.time(Form.TIME, 0) : cursor.dateAndTime();
        return cursor.valid && cursor.at == to ? moment : null;
    }

    /** Nothing if the unit is too coarse, or the count too large. */
    OptionalLong in(long unitsPerSecond) {
        long nanosInUnit = BILLION / unitsPerSecond;
        // The first and last seconds that nanoseconds can count are left out whole.
        return nanos % nanosInUnit != 0 || Math.abs(seconds) >= Long.MAX_VALUE / unitsPerSecond
                ? OptionalLong.empty()
                : OptionalLong.of(seconds * unitsPerSecond + nanos / nanosInUnit);
    }

    int days() {
        return (int) (seconds / DAY);
    }

    private static final class Cursor {
        private final byte[] text;
        private final int to;
        private int at;
        private boolean valid = true;

        Cursor(byte[] text, int from, int to) {
            this.text = text;
            this.at = from;
            this.to = to;
        }

        @Nullable
        IsoMoment dateAndTime() {
            int year = number(4, 9999);
            int month = numberAfter('-', 12);
            int day = numberAfter('-', 31);
            if (!valid || month == 0 || day == 0 || day > Month.of(month).length(Year.isLeap(year))) {
                return null;
            }
            long midnight = LocalDate.of(year, month, day).toEpochDay() * DAY;
            if (!take('T') && !take(' ')) {
                return new IsoMoment(Form.DATE, midnight, 0);
            }
            IsoMoment local = time(Form.LOCAL, midnight);
            return at == to ? local : new IsoMoment(Form.WITH_OFFSET, local.seconds - offset(), local.nanos);
        }

        IsoMoment time(Form form, long midnight) {
            int seconds = 3600 * number(2, 23) + 60 * numberAfter(':', 59);
            int nanos = 0;
            if (take(':')) {
                seconds += number(2, 59);
                if (take('.')) {
                    int unit = BILLION;
                    do {
                        unit /= 10;
                        nanos += unit * number(1, unit == 0 ? 0 : 9);
                    } while (at < to && Numeral.isDigit(text[at]));
                }
            }
            return new IsoMoment(form, midnight + seconds, nanos);
        }

        private int offset() {
            if (take('Z')) {
                return 0;
            }
            boolean west = take('-');
            valid &= west || take('+');
            int seconds = 3600 * number(2, 23);
            if (take(':') || at < to) {
                seconds += 60 * number(2, 59);
            }
            return west ? -seconds : seconds;
        }

        private boolean take(char symbol) {
            boolean found = at < to && text[at] == symbol;
            at += found ? 1 : 0;
            return found;
        }

        private int numberAfter(char separator, int most) {
            valid &= take(separator);
            return number(2, most);
        }

        private int number(int digits, int most) {
            int value = 0;
            int left = digits;
            for (; left > 0 && at < to && Numeral.isDigit(text[at]); left--) {
                value = value * 10 + text[at++] - '0';
            }
            valid &= left == 0 && value <= most;
            return value;
        }
    }
}
