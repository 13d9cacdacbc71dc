// For several decimal columns at once, the most bits that the size of any value takes.
typedef unsigned int u32;
typedef long long i64;

struct Column {
    const void* data;
    const u32* validity;
    const void* offsets;
    i64 width;
};

// Flipping a negative value gives its size less one, which is near enough: no size exceeds 2^bits.
static __device__ int bits_of(const Column& column, i64 row) {
    if (column.validity && !(column.validity[row >> 5] >> (row & 31) & 1)) return 0;
    const i64* words = (const i64*) column.data;
    i64 low = column.width == 4 ? ((const int*) column.data)[row] : words[row * (column.width / 8)];
    if (column.width == 16 && words[2 * row + 1] != low >> 63) return 128;
    return 64 - __clzll(low ^ low >> 63);
}

extern "C" __global__ void magnitudes(const Column* columns, i64 count, i64 rows, i64* bits) {
    i64 row = blockIdx.x * (i64) blockDim.x + threadIdx.x;
    for (int i = 0; i < count && row < rows; i++) {
        i64 own = bits_of(columns[i], row);
        if (own > bits[i]) atomicMax(bits + i, own);
    }
}
