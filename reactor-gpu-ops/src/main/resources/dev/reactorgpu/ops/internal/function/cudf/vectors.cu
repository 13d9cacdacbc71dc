// Functions of lists of floats, with a warp for each row. Sums are in float64, and are rounded in the order that VectorMath.java follows.
typedef unsigned short u16;
typedef unsigned int u32;
typedef long long i64;
typedef unsigned long long u64;

#define HELPER static __device__ __forceinline__

constexpr int WARP = 32;
constexpr int LOADS = 4;  // elements that a lane asks for before it uses the first

// An argument, as VectorKernels describes it. A literal has no offsets, and every row has its elements.
struct Lists {
    const char* elements;
    i64 element_bytes;
    const u32* element_validity;
    const u32* validity;
    const int* offsets;
    i64 literal_size;
};

struct Vector {
    const char* elements;
    int element_bytes;
    int size;
    bool null;  // or has a null element
};

HELPER i64 thread_number() { return blockIdx.x * (i64) blockDim.x + threadIdx.x; }
HELPER int lane() { return threadIdx.x % WARP; }
HELPER bool is_null(const u32* validity, i64 index) { return validity && !(validity[index >> 5] >> (index & 31) & 1); }

HELPER double widen(u16 bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}
HELPER double widen(float value) { return value; }
HELPER double widen(double value) { return value; }

HELPER u16 nearest_half(double value) {
    u16 bits;
    asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(value));
    return value != value ? 0x7e00 : bits;
}

HELPER Vector vector_at(const Lists& lists, i64 row) {
    i64 start = lists.offsets ? lists.offsets[row] : 0;
    int size = lists.offsets ? lists.offsets[row + 1] - start : lists.literal_size;
    bool null = is_null(lists.validity, row);
    if (lists.element_validity) {
        for (i64 i = lane(); i < size; i += WARP) null |= is_null(lists.element_validity, start + i);
        null = __any_sync(~0u, null);
    }
    return Vector{lists.elements + start * lists.element_bytes, (int) lists.element_bytes, size, null};
}

template <class Element> HELPER void load_as(const Vector& vector, u32 first, double (&values)[LOADS]) {
    Element stored[LOADS];
#pragma unroll
    for (int k = 0; k < LOADS; k++) {
        u32 i = first + k * WARP;
        stored[k] = i < (u32) vector.size ? ((const Element*) vector.elements)[i] : Element(0);
    }
#pragma unroll
    for (int k = 0; k < LOADS; k++) values[k] = widen(stored[k]);
}

// The elements first, first + WARP and so on, with zeros beyond the end.
HELPER void load(const Vector& vector, u32 first, double (&values)[LOADS]) {
    if (vector.element_bytes == 4) load_as<float>(vector, first, values);
    else if (vector.element_bytes == 2) load_as<u16>(vector, first, values);
    else load_as<double>(vector, first, values);
}

// The counterpart of load, for a target of the same size as the vector.
HELPER void store(const Vector& vector, u32 first, const double (&values)[LOADS], char* target, i64 element_bytes) {
#pragma unroll
    for (int k = 0; k < LOADS; k++) {
        u32 i = first + k * WARP;
        if (i >= (u32) vector.size) break;
        if (element_bytes == 4) ((float*) target)[i] = values[k];
        else if (element_bytes == 2) ((u16*) target)[i] = nearest_half(values[k]);
        else ((double*) target)[i] = values[k];
    }
}

// Every lane gets the same bits, so a warp never diverges on a sum.
HELPER double warp_sum(double value) {
    for (int step = WARP / 2; step > 0; step /= 2) value += __shfl_xor_sync(~0u, value, step);
    return value;
}

// The power of two at which a vector with this sum of squares neither overflows nor loses digits. Only float64 ever needs one.
HELPER double scale_for(double squares) { return squares < 0x1p-500 ? 0x1p600 : squares > 0x1p500 ? 0x1p-600 : 1; }

HELPER bool has_direction(double squares) { return squares > 0 && isfinite(squares); }

// The sum of the squares of a * scale, or of (a - b) * scale.
template <bool DIFFERENCE> HELPER double sum_squares(const Vector& a, const Vector& b, double scale) {
    double sum = 0;
    for (u32 first = lane(); first < (u32) a.size; first += LOADS * WARP) {
        double x[LOADS], y[LOADS];
        load(a, first, x);
        if (DIFFERENCE) load(b, first, y);
#pragma unroll
        for (int k = 0; k < LOADS; k++) {
            double value = (DIFFERENCE ? x[k] - y[k] : x[k]) * scale;
            sum = fma(value, value, sum);
        }
    }
    return warp_sum(sum);
}

struct Scaled {
    double scale;
    double squares;
};

template <bool DIFFERENCE> HELPER Scaled scaled_squares(const Vector& a, const Vector& b) {
    double squares = sum_squares<DIFFERENCE>(a, b, 1);
    double scale = scale_for(squares);
    return Scaled{scale, scale == 1 ? squares : sum_squares<DIFFERENCE>(a, b, scale)};
}

struct Products {
    double ab;
    double aa;
    double bb;
};

template <bool SQUARES> HELPER Products sum_products(const Vector& a, double a_scale, const Vector& b, double b_scale) {
    Products sums = {0, 0, 0};
    for (u32 first = lane(); first < (u32) a.size; first += LOADS * WARP) {
        double x[LOADS], y[LOADS];
        load(a, first, x);
        load(b, first, y);
#pragma unroll
        for (int k = 0; k < LOADS; k++) {
            double left = x[k] * a_scale, right = y[k] * b_scale;
            sums.ab = fma(left, right, sums.ab);
            if (SQUARES) sums.aa = fma(left, left, sums.aa);
            if (SQUARES) sums.bb = fma(right, right, sums.bb);
        }
    }
    return Products{warp_sum(sums.ab), SQUARES ? warp_sum(sums.aa) : 0, SQUARES ? warp_sum(sums.bb) : 0};
}

// The validity starts with all bits set.
HELPER void set_null(i64 row, u32* validity, u64* nulls) {
    atomicAnd(&validity[row >> 5], ~(1u << (row & 31)));
    atomicAdd(nulls, 1ULL);
}

// Stores a number for each row. The function gets the first and the last argument, and returns false for null.
template <class Function>
HELPER void measure(const Lists* arguments, int count, i64 rows, double* results, u32* validity, u64* nulls, Function function) {
    i64 row = thread_number() / WARP;
    if (row >= rows) return;
    Vector a = vector_at(arguments[0], row);
    Vector b = count == 1 ? a : vector_at(arguments[1], row);
    double result = 0;
    bool valid = !a.null && !b.null && a.size == b.size && function(a, b, result);
    if (lane() == 0) {
        results[row] = result;
        if (!valid) set_null(row, validity, nulls);
    }
}

extern "C" __global__ void vector_dot(const Lists* arguments, i64 rows, double* results, u32* validity, u64* nulls) {
    measure(arguments, 2, rows, results, validity, nulls, [](const Vector& a, const Vector& b, double& result) {
        result = sum_products<false>(a, 1, b, 1).ab;
        return true;
    });
}

extern "C" __global__ void vector_cosine_similarity(const Lists* arguments, i64 rows, double* results, u32* validity, u64* nulls) {
    measure(arguments, 2, rows, results, validity, nulls, [](const Vector& a, const Vector& b, double& result) {
        Products sums = sum_products<true>(a, 1, b, 1);
        double a_scale = scale_for(sums.aa), b_scale = scale_for(sums.bb);
        if (a_scale != 1 || b_scale != 1) sums = sum_products<true>(a, a_scale, b, b_scale);
        if (!has_direction(sums.aa) || !has_direction(sums.bb)) return false;
        result = fmax(-1.0, fmin(1.0, sums.ab / sums.aa * (sqrt(sums.aa) / sqrt(sums.bb))));
        return true;
    });
}

extern "C" __global__ void vector_l2_distance(const Lists* arguments, i64 rows, double* results, u32* validity, u64* nulls) {
    measure(arguments, 2, rows, results, validity, nulls, [](const Vector& a, const Vector& b, double& result) {
        Scaled scaled = scaled_squares<true>(a, b);
        result = sqrt(scaled.squares) / scaled.scale;
        return true;
    });
}

extern "C" __global__ void vector_norm(const Lists* arguments, i64 rows, double* results, u32* validity, u64* nulls) {
    measure(arguments, 1, rows, results, validity, nulls, [](const Vector& a, const Vector& b, double& result) {
        Scaled scaled = scaled_squares<false>(a, b);
        result = sqrt(scaled.squares) / scaled.scale;
        return true;
    });
}

// The first pass of normalize. A null row must be empty, so the running sum of the rows + 1 sizes gives the result's offsets.
extern "C" __global__ void find_directions(const Lists* lists, i64 rows, Scaled* lengths, int* sizes, u32* validity, u64* nulls) {
    i64 row = thread_number() / WARP;
    if (row >= rows) return;
    Vector vector = vector_at(*lists, row);
    Scaled scaled = scaled_squares<false>(vector, vector);
    bool valid = !vector.null && has_direction(scaled.squares);
    if (lane() == 0) {
        if (row == 0) sizes[0] = 0;
        sizes[row + 1] = valid ? vector.size : 0;
        lengths[row] = scaled;
        if (!valid) set_null(row, validity, nulls);
    }
}

extern "C" __global__ void store_directions(const Lists* lists, i64 rows, const Scaled* lengths, const int* offsets, char* target) {
    i64 row = thread_number() / WARP;
    if (row >= rows || offsets[row] == offsets[row + 1]) return;
    Vector vector = vector_at(*lists, row);
    double scale = lengths[row].scale, length = sqrt(lengths[row].squares);
    target += (i64) offsets[row] * vector.element_bytes;
    for (u32 first = lane(); first < (u32) vector.size; first += LOADS * WARP) {
        double values[LOADS];
        load(vector, first, values);
#pragma unroll
        for (int k = 0; k < LOADS; k++) values[k] = values[k] * scale / length;
        store(vector, first, values, target, vector.element_bytes);
    }
}

// Takes all elements of a column as one vector, with a thread for every LOADS of them, in whole warps.
extern "C" __global__ void convert(const char* elements, i64 element_bytes, i64 count, char* target, i64 target_bytes) {
    Vector all = {elements, (int) element_bytes, (int) count, false};
    u32 first = thread_number() / WARP * (LOADS * WARP) + lane();
    double values[LOADS];
    load(all, first, values);
    store(all, first, values, target, target_bytes);
}
