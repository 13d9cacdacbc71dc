// Turns spans of text into columns, with a thread for each cell. CellParser is the host's, and states the rules.
using numerals::Numeral;
typedef unsigned __int128 u128;

// As CellType.Kind, and then a list or a struct, of which only the validity is written.
enum Kind { TEXT, BOOLEAN, SIGNED, UNSIGNED, DECIMAL, FLOAT, DATE, TIME, LOCAL_TIMESTAMP, INSTANT, UTC_TIMESTAMP, NESTED };

struct CellType {
    i64 kind, width, precision, scale, lossless;
};

struct Totals {
    u64 refused, nulls, text_bytes;
};

static __device__ bool is_utf8(const u8* at, int size) {
    const u8* end = at + size;
    while (at < end) {
        int plain = first_marked(load8(at) & TOP_BITS);
        at += plain;
        if (plain < 8 && at < end) {
            int wide = wide_character(at);
            if (wide == 0 || at + wide > end) return false;
            at += wide;
        }
    }
    return true;
}

static __device__ bool is_padded(const u8* text, int size) {
    int sign = *text == '-';
    return *text == '+' || (text[sign] == '0' && sign + 1 < size && numerals::is_digit(text[sign + 1]));
}

static __device__ bool unscaled(Numeral number, int precision, int scale, u128& magnitude) {
    magnitude = 0;
    if (number.count == 0) return true;
    if (number.exponent + scale < 0 || number.count + number.exponent + scale > precision) return false;
    for (int i = 0; i < number.count; i++) magnitude = magnitude * 10 + numerals::next_digit(number.first);
    for (int i = (int) number.exponent + scale; i > 0; i--) magnitude *= 10;
    return true;
}

static __device__ bool parse_exact(const u8* text, int size, const CellType& type, u128& value) {
    Numeral number;
    if (!numerals::scan(text, size, number) || (type.lossless && is_padded(text, size))) return false;
    if (!unscaled(number, type.precision, type.scale, value)) return false;
    bool negative = number.negative && value != 0;
    bool fits = type.kind == DECIMAL || (type.kind == SIGNED ? (value - negative) >> (8 * type.width - 1) == 0
                                                             : !negative && value >> 8 * type.width == 0);
    if (negative) value = -value;
    return fits;
}

// The sign of a number less a positive, finite double.
static __device__ int compare(numerals::Binary number, u64 bits) {
    int biased = bits >> 52;
    u64 mantissa = (bits & ((1ULL << 52) - 1)) | (u64) (biased > 0) << 52;
    int spare = __clzll(mantissa), exponent = max(biased, 1) - 1075 - spare;
    if (number.exponent != exponent) return number.exponent - exponent;
    return number.bits == mantissa << spare ? number.inexact : number.bits < mantissa << spare ? -1 : 1;
}

// As Numeral.survivesAsDouble, given the bits of the finite magnitude that it rounds to.
static __device__ bool survives(Numeral number, u64 bits) {
    u128 whole;
    if (number.whole) return unscaled(number, 16, 0, whole) && whole <= 1ULL << 53;
    if (number.count == 0 || (number.count <= 15 && bits >> 52 > 0)) return true;
    if (number.count > numerals::MOST_DIGITS || bits == 0) return false;
    bool is_one = number.count == 1 && *number.first == '1';
    return (is_one || compare(numerals::to_binary(number, -1), bits) < 0) && compare(numerals::to_binary(number, 1), bits) > 0;
}

static __device__ u64 bits_of(float value) { return (u32) __float_as_int(value); }

static __device__ u64 bits_of(double value) { return __double_as_longlong(value); }

template <class Float>
static __device__ bool parse_float(const u8* text, int size, bool lossless, u128& bits) {
    Numeral number;
    Float value;
    bool fits;
    if (numerals::scan(text, size, number)) {
        numerals::round_to(number, value);
        fits = value - value == 0 && (!lossless || (!is_padded(text, size) && survives(number, bits_of((double) value) << 1 >> 1)));
    } else {
        fits = numerals::parse_word(text, size, value);
    }
    bits = bits_of(value);
    return fits;
}

static __device__ bool parse_moment(const u8* text, int size, const CellType& type, u128& value) {
    Moment moment(text, size);
    bool taken = type.kind == DATE              ? moment.form == DATE_FORM
                 : type.kind == TIME            ? moment.form == TIME_FORM
                 : type.kind == LOCAL_TIMESTAMP ? moment.form == DATE_FORM || moment.form == LOCAL_FORM
                 : type.kind == INSTANT         ? moment.form == OFFSET_FORM
                                                : moment.form != TIME_FORM;
    i64 units = moment.seconds / 86400;
    bool fits = moment.valid && taken && (type.kind == DATE || moment.in_units(type.scale, units));
    value = units;
    return fits;
}

// The value of a text is its size.
static __device__ bool parse(const u8* text, int size, const CellType& type, u128& value) {
    switch (type.kind) {
        case NESTED: return true;
        case TEXT: value = size; return is_utf8(text, size);
        case BOOLEAN: value = numerals::is_word(text, size, "true"); return value || numerals::is_word(text, size, "false");
        case SIGNED:
        case UNSIGNED:
        case DECIMAL: return parse_exact(text, size, type, value);
        case FLOAT:
            return type.width == 4 ? parse_float<float>(text, size, type.lossless, value)
                                   : parse_float<double>(text, size, type.lossless, value);
        default: return parse_moment(text, size, type, value);
    }
}

KERNEL convert_cells(const u8* text, const Span* spans, i64 count, void* values, u32* validity, Totals* totals, CellType type) {
    i64 row = thread_index();
    Span span = row < count ? spans[row] : Span{0, -1};
    u128 value = 0;
    if (span.size >= 0 && !parse(text + span.start, span.size, type, value)) totals->refused = 1;
    if (row < count) {
        if (type.width == 1) ((u8*) values)[row] = (u8) value;
        if (type.width == 2) ((u16*) values)[row] = (u16) value;
        if (type.width == 4) ((u32*) values)[row] = (u32) value;
        if (type.width == 8) ((u64*) values)[row] = (u64) value;
        if (type.width == 16) ((u128*) values)[row] = value;
    }
    u32 valid = __ballot_sync(ALL_LANES, span.size >= 0), nulls = __ballot_sync(ALL_LANES, row < count && span.size < 0);
    if (LANE == 0 && row < count) {
        validity[row / 32] = valid;
        if (nulls) atomicAdd(&totals->nulls, (u64) __popc(nulls));
    }
    if (type.kind == TEXT) {
        u32 bytes = warp_sum((u32) value);
        if (LANE == 31) atomicAdd(&totals->text_bytes, (u64) bytes);
    }
}

KERNEL copy_cells(const u8* __restrict__ text, const Span* spans, i64 count, const int* offsets, u8* __restrict__ bytes, i64 threads_in_cell) {
    i64 row = thread_index() / threads_in_cell;
    if (row >= count) return;
    Span span = spans[row];
    u8* target = bytes + offsets[row];
    for (int i = ME % threads_in_cell; i < span.size; i += threads_in_cell) target[i] = text[span.start + i];
}
