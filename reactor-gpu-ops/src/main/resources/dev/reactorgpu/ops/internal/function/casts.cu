// Casts between text and exact numbers or dates. It follows values.cu and the calendar.
HELPER bool is_digit(u8 symbol) { return symbol >= '0' && symbol <= '9'; }

RARE i128 parse_exact(Text text, int scale, bool& bad) {
    bool negative = text.size > 0 && text.bytes[0] == '-';
    int digits = 0, places = -1;
    bool overflow = false, round_up = false;
    u128 result = 0;
    for (int i = negative || (text.size > 0 && text.bytes[0] == '+'); i < text.size; i++) {
        u8 symbol = text.bytes[i];
        if (symbol == '.' && places < 0 && digits > 0) {
            places = digits = 0;
            continue;
        }
        bad |= !is_digit(symbol);
        digits++;
        if (places < scale) {
            overflow |= result >= ten_to_37();
            result = result * 10 + (symbol - '0');
        } else if (places == scale) {
            round_up = symbol >= '5';
        }
        places += places >= 0;
    }
    bad |= digits == 0;
    for (int i = places < 0 ? 0 : places; i < scale; i++) {
        overflow |= result >= ten_to_37();
        result *= 10;
    }
    return overflow ? too_large() : with_sign(result + round_up, negative);
}

RARE i64 parse_date(Text text, bool& bad) {
    int parts[3] = {0, 0, 0};
    bad = text.size != 10;
    for (int i = 0; i < 10 && !bad; i++) {
        bool dash = i == 4 || i == 7;
        bad = dash ? text.bytes[i] != '-' : !is_digit(text.bytes[i]);
        int& part = parts[(i > 4) + (i > 7)];
        if (!dash) part = 10 * part + text.bytes[i] - '0';
    }
    bad = bad || parts[1] < 1 || parts[1] > 12 || parts[2] < 1 || parts[2] > month_length(parts[0], parts[1]);
    return bad ? 0 : days_of(parts[0], parts[1], parts[2]);
}

#define DIGITS 48

RARE Text format_exact(i128 x, int scale, u8* buffer) {
    int at = DIGITS;
    u128 rest = magnitude(x);
    for (int written = 0; rest > 0 || written <= scale; written++) {
        if (written == scale && scale > 0) buffer[--at] = '.';
        u128 tenth = unsigned_quotient(rest, 10);
        buffer[--at] = '0' + (int) (rest - tenth * 10);
        rest = tenth;
    }
    if (x < 0) buffer[--at] = '-';
    return Text{buffer + at, DIGITS - at};
}

RARE Text format_date(i64 days, u8* buffer, bool& overflow) {
    Date date = date_of(days);
    overflow = date.year < 0 || date.year > 9999;
    u64 digits = date.year * 1000000 + date.month * 1000 + date.day;
    for (int i = 9; i >= 0; i--, digits /= 10) buffer[i] = i == 4 || i == 7 ? '-' : '0' + digits % 10;
    return Text{buffer, 10};
}
