// Helpers for the kernels that KernelSource generates. They must agree with Scalars and Conversions.
typedef unsigned char u8;
typedef unsigned int u32;
typedef long long i64;
typedef unsigned long long u64;
typedef __int128 i128;
typedef unsigned __int128 u128;

#define HELPER static __device__ __forceinline__
#define RARE static __device__ __noinline__

struct Text {
    const u8* bytes;
    int size;
};

HELPER i128 wide(i64 high, i64 low) { return (i128) ((u128) (u64) high << 64 | (u64) low); }
HELPER u128 magnitude(i128 x) { return x < 0 ? -(u128) x : (u128) x; }
HELPER bool is_narrow(i128 x) { return x == (i64) x; }
// A value outside of every type. It stands for a result that 128 bits cannot hold.
HELPER i128 too_large() { return wide(0x7fffffffffffffffLL, -1); }
HELPER u128 ten_to_37() { return (u128) 10000000000000000000ULL * 1000000000000000000ULL; }

HELPER bool is_null(i64 validity, i64 row) { return validity && !(((const u32*) validity)[row >> 5] >> (row & 31) & 1); }

// Every thread of a warp must call it.
HELPER void store_validity(i64 validity, i64* nulls, i64 row, bool live, bool null) {
    u32 valid = __ballot_sync(~0u, live && !null);
    u32 missing = __ballot_sync(~0u, live && null);
    if ((row & 31) == 0 && live) {
        ((u32*) validity)[row >> 5] = valid;
        if (missing) atomicAdd((u64*) nulls, (u64) __popc(missing));
    }
}

// Two values of 38 digits can wrap around, but never back into the range of a type.
HELPER i128 add(i128 a, i128 b) { return (i128) ((u128) a + (u128) b); }

RARE u128 long_quotient(u128 a, u128 b) { return a / b; }

HELPER u128 unsigned_quotient(u128 a, u128 b) {
    return a < b ? 0 : a >> 64 == 0 ? (u128) ((u64) a / (u64) b) : long_quotient(a, b);
}

HELPER i128 with_sign(u128 size, bool negative) { return negative ? -(i128) size : (i128) size; }

HELPER i128 multiply(i128 a, i128 b) {
    if (is_narrow(a) && is_narrow(b)) return (i128) (i64) a * (i64) b;
    return b != 0 && magnitude(a) > long_quotient(too_large(), magnitude(b)) ? too_large() : a * b;
}

HELPER i128 quotient(i128 a, i128 b) {
    return b == 0 ? 0 : with_sign(unsigned_quotient(magnitude(a), magnitude(b)), (a < 0) != (b < 0));
}

HELPER i128 remainder_of(i128 a, i128 b) { return a - quotient(a, b) * b; }

// a * 10^places / b, rounded half away from zero, without forming the product.
RARE i128 divide(i128 a, i128 b, int places) {
    if (b == 0) return 0;
    u128 divisor = magnitude(b);
    u128 result = unsigned_quotient(magnitude(a), divisor);
    u128 rest = magnitude(a) - result * divisor;
    for (int i = 0; i < places; i++) {
        if (result >= ten_to_37()) return too_large();
        result *= 10;
        u128 part = rest;
        rest = 0;
        for (int times = 0; times < 10; times++) {
            rest += part;
            if (rest >= divisor) {
                rest -= divisor;
                result++;
            }
        }
    }
    return with_sign(result + (2 * rest >= divisor), (a < 0) != (b < 0));
}

// Keeps its sign if it overflows, which is enough for a comparison.
HELPER i128 scale_up(i128 x, i128 unit) {
    i128 product = multiply(x, unit);
    return product == too_large() && x < 0 ? -product : product;
}

HELPER i128 from_float(double x) { return fabs(x) < 1.5e38 ? (i128) x : too_large(); }

// Rounds once: the bits that are shifted out only break ties.
HELPER double to_float(i128 x) {
    if (is_narrow(x)) return (double) (i64) x;
    u128 size = magnitude(x);
    int shift = 64 - __clzll((i64) (size >> 64));
    u64 top = (u64) (size >> shift);
    double result = ldexp((double) (top | ((u128) top << shift != size)), shift);
    return x < 0 ? -result : result;
}

HELPER i64 flip_negative(i64 bits) { return bits ^ (bits >> 63 & 0x7fffffffffffffffLL); }
HELPER double one_nan(double x) { return x != x ? __longlong_as_double(0x7ff8000000000000LL) : x; }
HELPER double canonical(double x) { return x == 0 ? 0.0 : one_nan(x); }

template <class T> HELPER int compare(T a, T b) { return a < b ? -1 : a > b; }

HELPER int compare(double a, double b) { return a != a || b != b ? (a != a) - (b != b) : a < b ? -1 : a > b; }

HELPER int compare(Text a, Text b) {
    for (int i = 0; i < a.size && i < b.size; i++) {
        if (a.bytes[i] != b.bytes[i]) return a.bytes[i] - b.bytes[i];
    }
    return a.size - b.size;
}

// A constant takes two words of the parameter block p, from w on.
HELPER void constant(const i64* p, const i64* w, bool& value) { value = w[0]; }
HELPER void constant(const i64* p, const i64* w, i64& value) { value = w[0]; }
HELPER void constant(const i64* p, const i64* w, i128& value) { value = wide(w[1], w[0]); }
HELPER void constant(const i64* p, const i64* w, double& value) { value = __longlong_as_double(w[0]); }
HELPER void constant(const i64* p, const i64* w, Text& value) { value = Text{(const u8*) p + w[0], (int) w[1]}; }

template <class T> HELPER bool is_in(T value, const i64* p, const i64* list) {
    const i64* constants = p + list[0];
    for (int low = 0, high = list[1]; low < high;) {
        int middle = (low + high) / 2;
        T candidate;
        constant(p, constants + 2 * middle, candidate);
        int sign = compare(value, candidate);
        if (sign == 0) return true;
        if (sign < 0) high = middle; else low = middle + 1;
    }
    return false;
}

HELPER Text text_at(i64 bytes, i64 offsets, i64 row) {
    const int* at = (const int*) offsets + row;
    return Text{(const u8*) bytes + at[0], at[1] - at[0]};
}

HELPER void store_text(i64 bytes, i64 offsets, i64 row, Text text) {
    u8* target = (u8*) bytes + ((const int*) offsets)[row];
    for (int i = 0; i < text.size; i++) target[i] = text.bytes[i];
}

HELPER int skip_points(Text text, int at, i64 count) {
    for (; count > 0 && at < text.size; count--) {
        do at++; while (at < text.size && (text.bytes[at] & 0xC0) == 0x80);
    }
    return at;
}

HELPER int count_points(Text text) {
    int count = 0;
    for (int i = 0; i < text.size; i++) count += (text.bytes[i] & 0xC0) != 0x80;
    return count;
}

HELPER Text substring(Text text, i64 start, i64 length) {
    int from = skip_points(text, 0, start - 1);
    return Text{text.bytes + from, skip_points(text, from, length) - from};
}

HELPER Text trim(Text text) {
    while (text.size > 0 && text.bytes[text.size - 1] == ' ') text.size--;
    while (text.size > 0 && text.bytes[0] == ' ') text = Text{text.bytes + 1, text.size - 1};
    return text;
}

// After a mismatch it is enough to let the latest % take one more code point.
HELPER bool like(Text text, Text pattern) {
    int at = 0, next = 0, retry_next = -1, retry_at = 0;
    while (at < text.size) {
        int symbol = next < pattern.size ? pattern.bytes[next] : -1;
        int escaped = symbol == '\\';
        if (symbol == '%') {
            if (++next == pattern.size) return true;
            retry_next = next;
            retry_at = at;
        } else if (symbol == '_') {
            next++;
            at = skip_points(text, at, 1);
        } else if ((escaped ? pattern.bytes[next + 1] : symbol) == text.bytes[at]) {
            next += 1 + escaped;
            at++;
        } else if (retry_next < 0) {
            return false;
        } else {
            next = retry_next;
            at = retry_at = skip_points(text, retry_at, 1);
        }
    }
    while (next < pattern.size && pattern.bytes[next] == '%') next++;
    return next == pattern.size;
}

struct Date {
    i64 year;
    int month, day;
};

HELPER i64 floor_div(i64 a, i64 b) { return a / b - (a % b < 0); }

// Years are counted from March, which puts the leap day last, in eras of 400 years.
HELPER Date date_of(i64 days) {
    i64 era = floor_div(days + 719468, 146097);
    int in_era = days + 719468 - era * 146097;
    int year = (in_era - in_era / 1460 + in_era / 36524 - in_era / 146096) / 365;
    int in_year = in_era - (365 * year + year / 4 - year / 100);
    int month = (5 * in_year + 2) / 153;
    return Date{era * 400 + year + (month >= 10), (month + 2) % 12 + 1, in_year - (153 * month + 2) / 5 + 1};
}

HELPER i64 days_of(i64 year, int month, int day) {
    year -= month <= 2;
    i64 era = floor_div(year, 400);
    int in_era = year - era * 400;
    return era * 146097 + 365 * in_era + in_era / 4 - in_era / 100 + (153 * ((month + 9) % 12) + 2) / 5 + day - 719469;
}

HELPER int month_length(i64 year, int month) { return days_of(year + month / 12, month % 12 + 1, 1) - days_of(year, month, 1); }

RARE i64 plus_months(i64 days, i64 months) {
    Date date = date_of(days);
    i64 total = date.year * 12 + date.month - 1 + months;
    i64 year = floor_div(total, 12);
    int month = total - year * 12 + 1;
    int last = month_length(year, month);
    return days_of(year, month, date.day < last ? date.day : last);
}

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
