// What every kernel of KernelSource begins with: loads, stores, comparisons and exact arithmetic. Functions bring their own further helpers.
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

// Unrolled, hundreds of these in one kernel take far longer to compile.
HELPER int compare(Text a, Text b) {
#pragma unroll 1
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

HELPER Text text_at(i64 bytes, i64 offsets, i64 row) {
    const int* at = (const int*) offsets + row;
    return Text{(const u8*) bytes + at[0], at[1] - at[0]};
}

HELPER void store_text(i64 bytes, i64 offsets, i64 row, Text text) {
    u8* target = (u8*) bytes + ((const int*) offsets)[row];
    for (int i = 0; i < text.size; i++) target[i] = text.bytes[i];
}

// Counts bytes, and stores those that it has room for. It has no room in the pass that finds the sizes.
struct Writer {
    u8* bytes;
    int room;
    i64 size;
};

HELPER Writer writer_at(i64 bytes, i64 offsets, i64 row) {
    Text space = text_at(bytes, offsets, row);
    return Writer{(u8*) space.bytes, space.size, 0};
}

HELPER void put(Writer& out, u8 symbol) {
    if (out.size < out.room) out.bytes[out.size] = symbol;
    out.size++;
}

HELPER void put(Writer& out, Text text) {
    if (out.size + text.size <= out.room) {
        for (int i = 0; i < text.size; i++) out.bytes[out.size + i] = text.bytes[i];
    }
    out.size += text.size;
}

// No column holds the largest int, so a longer text is refused like any column that is too large.
HELPER Text written(Writer out) { return Text{out.bytes, out.size < 0x7fffffff ? (int) out.size : 0x7fffffff}; }
