// Decimal text to correctly rounded floats, for one thread. It needs no other source and no table.
namespace numerals {
typedef unsigned char u8;
typedef unsigned int u32;
typedef long long i64;
typedef unsigned long long u64;

// No tie between two doubles has more digits, so later ones only count as "some more".
constexpr int MOST_DIGITS = 768;
constexpr int MOST_EXPONENT = 100000000;

// The integer of `count` digits from `first` on, times 10^exponent. It has no zero at either end, and a point may lie among them.
struct Numeral {
    const u8* first;
    int count;
    i64 exponent;
    bool negative;
    // Written without a point or an exponent.
    bool whole;
};

static __device__ bool is_digit(u8 symbol) { return (u32) symbol - '0' < 10; }

static __device__ u32 next_digit(const u8*& at) {
    if (*at == '.') at++;
    return *at++ - '0';
}

// Reads [+-]digits[.digits][e[+-]digits], where one side of the point may be empty.
static __device__ bool scan(const u8* text, int size, Numeral& number) {
    const u8 *at = text, *end = text + size;
    number = Numeral{text, 0, 0, size > 0 && *at == '-', true};
    if (at < end && (*at == '-' || *at == '+')) at++;
    int digits = 0, zeros = 0;
    for (; at < end; at++) {
        if (*at == '.' && number.whole) {
            number.whole = false;
            continue;
        }
        if (!is_digit(*at)) break;
        digits++;
        number.exponent -= !number.whole;
        if (*at == '0') {
            zeros++;
        } else {
            if (number.count == 0) number.first = at;
            number.count += number.count == 0 ? 1 : zeros + 1;
            zeros = 0;
        }
    }
    number.exponent += zeros;
    if (at < end && (*at | 32) == 'e') {
        number.whole = false;
        bool down = ++at < end && *at == '-';
        if (at < end && (*at == '-' || *at == '+')) at++;
        if (at == end) return false;
        int written = 0;
        for (; at < end && is_digit(*at); at++) {
            written = written * 10 + (*at - '0');
            if (written > MOST_EXPONENT) written = MOST_EXPONENT;
        }
        number.exponent += down ? -written : written;
    }
    if (number.count == 0) number.exponent = 0;
    return digits > 0 && at == end;
}

// bits * 2^exponent with the top bit set, and a little more if it is inexact.
struct Binary {
    u64 bits;
    int exponent;
    bool inexact;
};

struct BigInteger {
    u32 limbs[88];
    int size;

    __device__ void multiply_add(u32 factor, u64 carry) {
        for (int i = 0; i < size; i++) {
            carry += (u64) limbs[i] * factor;
            limbs[i] = (u32) carry;
            carry >>= 32;
        }
        if (carry) limbs[size++] = (u32) carry;
    }

    __device__ u32 from_top(int index) const { return index < size ? limbs[size - 1 - index] : 0; }
};

// The number after adding `step` to its last digit, which must leave it above 0. It must lie between 10^-325 and 10^310.
static __device__ __noinline__ Binary to_binary(Numeral number, int step) {
    constexpr u32 FIVE_TO_13 = 1220703125;
    int count = number.count < MOST_DIGITS ? number.count : MOST_DIGITS, fives = (int) number.exponent + number.count - count;
    Binary result{0, fives, count < number.count};
    BigInteger big;
    big.size = 0;
    for (int i = 0; i < count;) {
        u32 factor = 1, group = 0;
        for (; i < count && factor < 1000000000; i++, factor *= 10) group = group * 10 + next_digit(number.first);
        big.multiply_add(factor, i == count ? group + step : group);
    }
    u32 factor = 1;
    for (; fives % 13 != 0; fives--) factor *= 5;
    big.multiply_add(factor, 0);
    for (; fives > 0; fives -= 13) big.multiply_add(FIVE_TO_13, 0);
    // Each division takes less than a limb, and the quotient must keep more than two.
    int shift = 3 - fives / 13 - big.size;
    if (shift > 0) {
        big.size += shift;
        for (int i = big.size - 1; i >= 0; i--) big.limbs[i] = i >= shift ? big.limbs[i - shift] : 0;
        result.exponent -= 32 * shift;
    }
    for (; fives < 0; fives += 13) {
        u64 rest = 0;
        for (int i = big.size - 1; i >= 0; i--) {
            rest = rest << 32 | big.limbs[i];
            big.limbs[i] = (u32) (rest / FIVE_TO_13);
            rest %= FIVE_TO_13;
        }
        result.inexact |= rest != 0;
        big.size -= big.from_top(0) == 0;
    }
    int spare = __clz(big.from_top(0));
    u64 low = (u64) big.from_top(2) << spare;
    result.bits = ((u64) big.from_top(0) << 32 | big.from_top(1)) << spare | low >> 32;
    result.exponent += 32 * (big.size - 2) - spare;
    result.inexact |= (u32) low != 0;
    for (int i = 3; i < big.size; i++) result.inexact |= big.from_top(i) != 0;
    return result;
}

// The bits of the nearest IEEE number to the magnitude, with ties to even. What is too large becomes infinite.
static __device__ u64 nearest(Numeral number, int precision, int bias) {
    u64 infinity = (u64) (2 * bias + 1) << (precision - 1);
    if (number.count == 0 || number.count + number.exponent < -323) return 0;
    if (number.count + number.exponent > 309) return infinity;
    Binary exact = to_binary(number, 0);
    int biased = exact.exponent + 63 + bias, dropped = 64 - precision + (biased < 1 ? 1 - biased : 0);
    if (dropped > 64) return 0;
    u64 kept = exact.bits >> 1 >> (dropped - 1), rest = exact.bits << (64 - dropped), half = 1ULL << 63;
    kept += rest > half || (rest == half && (exact.inexact || (kept & 1)));
    // The leading bit adds the last 1 to the exponent.
    u64 bits = ((u64) (biased < 1 ? 0 : biased - 1) << (precision - 1)) + kept;
    return bits < infinity ? bits : infinity;
}

static __device__ void round_to(Numeral number, double& value) {
    if (number.count <= 15 && number.exponent >= -22 && number.exponent <= 22) {
        // Both operands are exact, so the one operation rounds correctly.
        u64 digits = 0;
        double power = 1;
        for (int i = 0; i < number.count; i++) digits = digits * 10 + next_digit(number.first);
        for (int i = (int) (number.exponent < 0 ? -number.exponent : number.exponent); i > 0; i--) power *= 10;
        value = number.exponent < 0 ? __ddiv_rn((double) digits, power) : __dmul_rn((double) digits, power);
    } else {
        value = __longlong_as_double(nearest(number, 53, 1023));
    }
    if (number.negative) value = -value;
}

static __device__ void round_to(Numeral number, float& value) {
    value = __int_as_float((int) ((u32) nearest(number, 24, 127) | (u32) number.negative << 31));
}

// The word is in lower case, and the text in any.
static __device__ bool is_word(const u8* text, int size, const char* word) {
    int i = 0;
    while (i < size && word[i] && (text[i] | 32) == word[i]) i++;
    return i == size && !word[i];
}

// Reads nan, inf or infinity, in any case and with any sign.
template <class Float>
static __device__ bool parse_word(const u8* text, int size, Float& value) {
    int sign = size > 0 && (*text == '-' || *text == '+');
    if (is_word(text + sign, size - sign, "nan")) {
        value = sizeof(Float) == 4 ? (Float) __int_as_float(0x7fc00000) : (Float) __longlong_as_double(0x7ff8000000000000LL);
        return true;
    }
    value = __int_as_float(sign && *text == '-' ? (int) 0xff800000 : 0x7f800000);
    return is_word(text + sign, size - sign, "inf") || is_word(text + sign, size - sign, "infinity");
}

// Reads a numeral or a word into a float or a double, as Java rounds it. It takes no white space.
template <class Float>
static __device__ bool parse(const u8* text, int size, Float& value) {
    Numeral number;
    if (!scan(text, size, number)) return parse_word(text, size, value);
    round_to(number, value);
    return true;
}
}
