// Writes a date or a timestamp by a pattern that TimePattern.java has checked, as TimeFormatter.java does.
namespace calendar {

HELPER void put_number(Writer& out, u32 value, int least_digits) {
    int digits = 1;
    for (u32 rest = value; rest >= 10; rest /= 10) digits++;
    digits = max(digits, least_digits);
    if (out.size + digits <= out.room) {
        for (int i = digits - 1; i >= 0; i--, value /= 10) out.bytes[out.size + i] = '0' + value % 10;
    }
    out.size += digits;
}

HELPER void put_offset(Writer& out, int offset) {
    int size = offset < 0 ? -offset : offset;
    put(out, offset < 0 ? '-' : '+');
    for (int unit = 3600; unit == 3600 || size > 0; size %= unit, unit /= 60) {
        if (unit < 3600) put(out, ':');
        put_number(out, size / unit, 2);
    }
}

// It takes and gives the writer by value, which keeps that in registers.
RARE Writer format_local(Writer out, Text pattern, Moment local, int offset) {
    i64 days = floor_div(local.second, DAY);
    int second = local.second - days * DAY, hour = second / 3600;
    Date date = date_of(days);
    for (int i = 0; i < pattern.size; i++) {
        if (pattern.bytes[i] != '%') {
            put(out, pattern.bytes[i]);
            continue;
        }
        bool padded = pattern.bytes[++i] != '-';
        u8 code = pattern.bytes[i += !padded];
        int value, digits = 2;
        switch (code) {
            case 'Y': case 'G':
                value = code == 'Y' ? date.year : iso_year(days);
                if (value < 0) put(out, '-');
                digits = value < 0 ? 1 : 4;
                break;
            case 'y': value = date.year % 100; break;
            case 'm': value = date.month; break;
            case 'd': value = date.day; break;
            case 'j': value = day_of_year(days); digits = 3; break;
            case 'u': value = day_of_week(days); digits = 1; break;
            case 'w': value = day_of_week(days) % 7; digits = 1; break;
            case 'V': value = iso_week(days); break;
            case 'U': value = (day_of_year(days) + 6 - day_of_week(days) % 7) / 7; break;
            case 'W': value = (day_of_year(days) + 7 - day_of_week(days)) / 7; break;
            case 'H': value = hour; break;
            case 'I': value = (hour + 11) % 12 + 1; break;
            case 'M': value = second / 60 % 60; break;
            case 'S': value = second % 60; break;
            case 'g': value = local.nano / 1000000; digits = 3; break;
            case 'f': value = local.nano / 1000; digits = 6; break;
            case 'n': value = local.nano; digits = 9; break;
            case '.':
                if (local.nano == 0) continue;
                put(out, '.');
                for (value = local.nano, digits = 9; value % 10 == 0; value /= 10) digits--;
                break;
            case 'a': case 'A': put(out, name_of(day_names(), day_of_week(days), code == 'A')); continue;
            case 'b': case 'B': put(out, name_of(month_names(), date.month, code == 'B')); continue;
            case 'p': put(out, hour < 12 ? 'A' : 'P'); put(out, 'M'); continue;
            case 'z': put_offset(out, offset); continue;
            default: put(out, code); continue;
        }
        put_number(out, value < 0 ? -value : value, padded ? digits : 1);
    }
    return out;
}

HELPER void format(Writer& out, Clock clock, i64 stored, Text pattern) {
    Moment instant = split(clock, stored);
    int offset = offset_at(clock, instant);
    out = format_local(out, pattern, plus_seconds(instant, offset), offset);
}

}
