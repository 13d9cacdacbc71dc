// Reads a date or a timestamp by a pattern that TimePattern.java has checked, or as ISO 8601, as TimeParser.java does.
namespace calendar {

struct Parsed {
    Moment local;
    int offset;
    bool bad;
};

// Once it is bad it stays so, and what it gives no longer counts.
struct Scanner {
    Text text;
    int at;
    bool bad;
};

HELPER int peek(const Scanner& in) { return in.at < in.text.size ? in.text.bytes[in.at] : -1; }
HELPER bool at_digit(const Scanner& in) { return peek(in) >= '0' && peek(in) <= '9'; }
HELPER bool is_blank(int symbol) { return symbol == ' ' || (symbol >= '\t' && symbol <= '\r'); }

HELPER bool accept(Scanner& in, int symbol) {
    bool found = peek(in) == symbol;
    in.at += found;
    return found;
}

HELPER void expect(Scanner& in, int symbol) { in.bad |= !accept(in, symbol); }

HELPER bool skip_blanks(Scanner& in) {
    int start = in.at;
    while (is_blank(peek(in))) in.at++;
    return in.at > start;
}

// In either case.
HELPER bool accept_word(Scanner& in, const char* word, int size) {
    if (size > in.text.size - in.at) return false;
    for (int i = 0; i < size; i++) {
        if ((in.text.bytes[in.at + i] | 0x20) != (word[i] | 0x20)) return false;
    }
    in.at += size;
    return true;
}

HELPER int read_number(Scanner& in, int least_digits, int most_digits, int smallest, int largest) {
    int value = 0, digits = 0;
    for (; digits < most_digits && at_digit(in); digits++) value = 10 * value + in.text.bytes[in.at++] - '0';
    in.bad |= digits < least_digits || value < smallest || value > largest;
    return value;
}

HELPER int read_nanos(Scanner& in, int most_digits) {
    int start = in.at, value = read_number(in, 1, most_digits, 0, BILLION);
    for (int digits = in.at - start; digits < 9; digits++) value *= 10;
    return value;
}

HELPER int read_name(Scanner& in, const char* names, int count, bool in_full) {
    for (int number = 1; number <= count; number++) {
        Text name = name_of(names, number, in_full);
        if (accept_word(in, (const char*) name.bytes, name.size)) return number;
    }
    in.bad = true;
    return 1;
}

HELPER bool accept_utc(Scanner& in) { return accept_word(in, "UTC", 3) || accept_word(in, "GMT", 3) || accept_word(in, "Z", 1); }

HELPER int read_offset(Scanner& in) {
    if (accept_utc(in)) return 0;
    bool negative = accept(in, '-');
    if (!negative) expect(in, '+');
    int size = 3600 * read_number(in, 2, 2, 0, 23);
    for (int unit = 60; unit > 0 && (accept(in, ':') || at_digit(in)); unit /= 60) size += unit * read_number(in, 2, 2, 0, 59);
    return negative ? -size : size;
}

HELPER i64 checked_day(Scanner& in, int year, int month, int day) {
    in.bad |= day > 28 && day > month_length(year, month);
    return days_of(year, month, day);
}

HELPER Parsed finish(Scanner& in, i64 day, int second, int nano, int offset) {
    skip_blanks(in);
    return Parsed{Moment{day * DAY + second, nano}, offset, in.bad || in.at < in.text.size};
}

RARE Parsed parse_iso(Text text) {
    Scanner in{text, 0, false};
    skip_blanks(in);
    int year = read_number(in, 4, 4, 0, 9999);
    expect(in, '-');
    int month = read_number(in, 1, 2, 1, 12);
    expect(in, '-');
    i64 day = checked_day(in, year, month, read_number(in, 1, 2, 1, 31));
    int second = 0, nano = 0, offset = NO_OFFSET;
    if (accept_word(in, "T", 1) || (skip_blanks(in) && at_digit(in))) {
        second = 3600 * read_number(in, 1, 2, 0, 24);
        expect(in, ':');
        second += 60 * read_number(in, 1, 2, 0, 59);
        if (accept(in, ':')) {
            second += read_number(in, 1, 2, 0, 59);
            if (accept(in, '.')) {
                nano = read_nanos(in, 9);
                while (at_digit(in)) in.at++;
            }
        }
        in.bad |= second + (nano > 0) > DAY;
        skip_blanks(in);
        if (in.at < text.size) offset = read_offset(in);
    }
    return finish(in, day, second, nano, offset);
}

// The fields that choose the day. One that the pattern lacks is -1.
struct DayFields {
    int year = 1900, month = -1, day = -1, in_year = -1, week_year = -1, week = -1, weekday = -1;
    bool from_sunday = false;
};

HELPER i64 choose_day(Scanner& in, const DayFields& f) {
    if (f.week_year >= 0) {
        i64 fourth = days_of(f.week_year, 1, 4);
        i64 day = fourth - day_of_week(fourth) + 7 * (f.week - 1) + max(f.weekday, 1);
        in.bad |= iso_year(day) != f.week_year;
        return day;
    } else if (f.day >= 0 || (f.week < 0 && f.in_year < 0)) {
        return checked_day(in, f.year, max(f.month, 1), max(f.day, 1));
    }
    i64 first = days_of(f.year, 1, 1);
    if (f.in_year >= 0) {
        in.bad |= first + f.in_year > days_of(f.year + 1, 1, 1);
        return first + f.in_year - 1;
    }
    int start = f.from_sunday ? 7 : 1;
    return first + floor_mod(start - day_of_week(first), 7) + 7 * (f.week - 1) + (f.weekday < 0 ? 0 : floor_mod(f.weekday - start, 7));
}

RARE Parsed parse_pattern(Text text, Text pattern) {
    Scanner in{text, 0, false};
    DayFields f;
    int hour = 0, minute = 0, second = 0, nano = 0, half = -1, offset = NO_OFFSET;
    skip_blanks(in);
    for (int i = 0; i < pattern.size && !in.bad; i++) {
        u8 code = pattern.bytes[i];
        if (code != '%') {
            if (code == ' ') in.bad = !skip_blanks(in); else expect(in, code);
            continue;
        }
        switch (code = pattern.bytes[++i]) {
            case 'Y': f.year = read_number(in, 1, 4, 0, 9999); break;
            case 'y': f.year = (read_number(in, 1, 2, 0, 99) + 31) % 100 + 1969; break;
            case 'G': f.week_year = read_number(in, 1, 4, 0, 9999); break;
            case 'm': f.month = read_number(in, 1, 2, 1, 12); break;
            case 'b': case 'B': f.month = read_name(in, month_names(), 12, code == 'B'); break;
            case 'd': f.day = read_number(in, 1, 2, 1, 31); break;
            case 'j': f.in_year = read_number(in, 1, 3, 1, 366); break;
            case 'V': case 'U': case 'W':
                f.week = read_number(in, 1, 2, 0, 53);
                f.from_sunday = code == 'U';
                break;
            case 'u': f.weekday = read_number(in, 1, 1, 1, 7); break;
            case 'w': f.weekday = (read_number(in, 1, 1, 0, 6) + 6) % 7 + 1; break;
            case 'a': case 'A': f.weekday = read_name(in, day_names(), 7, code == 'A'); break;
            case 'H': hour = read_number(in, 1, 2, 0, 23); break;
            case 'I': hour = read_number(in, 1, 2, 1, 12); break;
            case 'M': minute = read_number(in, 1, 2, 0, 59); break;
            case 'S': second = read_number(in, 1, 2, 0, 59); break;
            case 'g': case 'f': case 'n': nano = read_nanos(in, code == 'g' ? 3 : code == 'f' ? 6 : 9); break;
            case 'p':
                half = accept_word(in, "PM", 2);
                in.bad = !half && !accept_word(in, "AM", 2);
                break;
            case 'z': offset = read_offset(in); break;
            case 'Z':
                in.bad = !accept_utc(in);
                if (offset == NO_OFFSET) offset = 0;
                break;
            default: expect(in, code);
        }
    }
    if (half >= 0) {
        in.bad |= hour > 12;
        hour = hour % 12 + 12 * half;
    }
    i64 day = choose_day(in, f);
    return finish(in, day, 3600 * hour + 60 * minute + second, nano, offset);
}

// A clock without a zone takes the time as it is written.
HELPER i128 parsed_value(Clock clock, bool is_zoned, Parsed parsed) {
    if (parsed.bad) return too_large();
    if (!is_zoned) return join(clock, parsed.local);
    return join(clock, parsed.offset == NO_OFFSET ? later_instant(clock, parsed.local) : plus_seconds(parsed.local, -parsed.offset));
}

}
