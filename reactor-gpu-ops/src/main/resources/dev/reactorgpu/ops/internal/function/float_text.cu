// Spells floats as FloatText does, with the digits from Giulietti's Schubfach method. It follows values.cu and the table POWERS.
namespace float_text {
constexpr int LONGEST = 24;

// digits * 10^exponent
struct Decimal {
    u64 digits;
    int exponent;
};

// The whole part of x * power / 2^128, made odd if there is a fraction, so that it compares with even numbers as the exact product does.
HELPER u64 scaled(u64 x, const u64* power) {
    u128 product = (u128) x * power[0] + __umul64hi(x, power[1]);
    return (u64) (product >> 64) | ((u64) product > 1);
}

// The shortest decimal that rounds to significand * 2^exponent, and of those the nearest. Just below a power of two, floats lie twice as close.
HELPER Decimal shortest(u64 significand, int exponent, bool closer_below) {
    // In this unit the numbers that round to the float span from 1 to less than 10. The constants are log10(2), log10(4/3) and log2(10).
    int unit = (exponent * 1262611 - (closer_below ? 524031 : 0)) >> 22;
    int shift = exponent + (-unit * 1741647 >> 19) + 1;
    const u64* power = POWERS[-unit - LEAST_POWER];
    // These count quarters. A tie rounds to the even float, so the ends are not an odd one's.
    u64 odd = significand & 1;
    u64 low = scaled((4 * significand - 2 + closer_below) << shift, power) + odd;
    u64 value = scaled(4 * significand << shift, power);
    u64 high = scaled((4 * significand + 2) << shift, power) - odd;
    u64 down = value / 4, tens = down / 10;
    if (tens > 0 && low <= 40 * tens) return Decimal{tens, unit + 1};
    if (tens > 0 && high >= 40 * (tens + 1)) return Decimal{tens + 1, unit + 1};
    bool nearer_up = value % 4 + (down & 1) > 2;
    return Decimal{down + (low > 4 * down || (nearer_up && high >= 4 * (down + 1))), unit};
}

// The functions from here on write backwards from `at`.
HELPER void prepend_digits(u8*& at, u64& number, int count) {
    for (; count > 0; count--, number /= 10) *--at = '0' + number % 10;
}

HELPER void prepend_word(u8*& at, const char* word) {
    for (int i = 2; i >= 0; i--) *--at = word[i];
}

HELPER void prepend_decimal(u8*& at, Decimal number) {
    for (; number.digits % 10 == 0; number.digits /= 10) number.exponent++;
    int count = 0;
    for (u64 rest = number.digits; rest > 0; rest /= 10) count++;
    int leading = number.exponent + count - 1;
    if (leading < -4 || leading > 15) {
        u64 size = leading < 0 ? -leading : leading;
        prepend_digits(at, size, size < 100 ? 2 : 3);
        *--at = leading < 0 ? '-' : '+';
        *--at = 'e';
        prepend_digits(at, number.digits, count - 1);
        if (count > 1) *--at = '.';
        prepend_digits(at, number.digits, 1);
        return;
    }
    for (; number.exponent >= 0; number.exponent--) number.digits *= 10;
    prepend_digits(at, number.digits, -number.exponent);
    *--at = '.';
    prepend_digits(at, number.digits, leading < 0 ? 1 : leading + 1);
}

RARE Text spell_bits(u64 bits, int fraction_bits, int exponent_bits, u8* buffer) {
    u64 one = 1ULL << fraction_bits, fraction = bits & (one - 1);
    int infinite = (1 << exponent_bits) - 1, biased = bits >> fraction_bits & infinite;
    bool nan = biased == infinite && fraction;
    u8* at = buffer + LONGEST;
    if (biased == infinite) {
        prepend_word(at, nan ? "nan" : "inf");
    } else if (biased == 0 && fraction == 0) {
        prepend_word(at, "0.0");
    } else {
        int exponent = (biased ? biased : 1) - infinite / 2 - fraction_bits;
        prepend_decimal(at, shortest(biased ? one + fraction : fraction, exponent, fraction == 0 && biased > 1));
    }
    if (bits >> (fraction_bits + exponent_bits) && !nan) *--at = '-';
    return Text{at, (int) (buffer + LONGEST - at)};
}

HELPER Text spell(double x, u8* buffer) { return spell_bits(__double_as_longlong(x), 52, 11, buffer); }
HELPER Text spell(float x, u8* buffer) { return spell_bits((u32) __float_as_int(x), 23, 8, buffer); }
}
