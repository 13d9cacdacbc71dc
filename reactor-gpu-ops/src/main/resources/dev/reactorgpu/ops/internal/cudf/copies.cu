// Gathers and concatenates flat columns, all of a table's in one launch. It comes after index.cu and pipeline.cu.
#define LONG_TEXT 128
#define UNITS_IN_BLOCK 16384

// So many threads copy together, of which this is one.
HELPER void copy_bytes(u8* to, const u8* from, int size, int thread, int threads) {
    int head = min(size, (int) (-(u64) to & 7)), words = (size - head) / 8;
    for (int at = thread; at < head; at += threads) to[at] = from[at];
    for (int word = thread; word < words; word += threads) ((u64*) (to + head))[word] = word_at(from + head + 8 * word, 8);
    for (int at = head + 8 * words + thread; at < size; at += threads) to[at] = from[at];
}

// One column of a gather. It has no validity if it can have no nulls.
struct Gathered {
    Key from;
    u8* data;
    u32* validity;
    int* offsets;
    u64 nulls;
    u64 bytes;
};

// Each column has so many blocks, and each block a chunk of the rows, which is a multiple of 256. A number beyond the source gives null.
struct Gather {
    Gathered* columns;
    const int* numbers;
    i64 first;
    i64 source_rows;
    i64 rows;
    i64 blocks;
    i64 chunk;
    u64* block_bytes;

    __device__ i64 start() const { return blockIdx.x % blocks * chunk; }
    __device__ i64 end() const { return min(rows, start() + chunk); }

    // Or -1 for a null, and past the last row.
    __device__ int source_of(const Key& from, i64 row) const {
        u32 source = row >= rows ? ~0u : numbers ? numbers[row] : first + row;
        return source < source_rows && !from.is_null(source) ? source : -1;
    }
};

HELPER int text_size(const Key& from, int source) { return source < 0 ? 0 : from.offsets[source + 1] - from.offsets[source]; }

template <class T> HELPER void copy_value(const Gathered& column, i64 row, int source) {
    ((T*) column.data)[row] = source < 0 ? T{} : ((const T*) column.from.data)[source];
}

// Copies all but text, whose bytes it counts.
KERNEL gather_values(Gather gather) {
    __shared__ u64 all_bytes;
    Gathered* own = gather.columns + blockIdx.x / gather.blocks;
    const Gathered column = *own;
    if (threadIdx.x == 0) all_bytes = 0;
    u32 nulls = 0;
    u64 bytes = 0;
    for (i64 start = gather.start(), end = gather.end(); start < end; start += 256) {
        i64 row = start + threadIdx.x;
        int source = gather.source_of(column.from, row);
        u32 valid = __ballot_sync(~0u, source >= 0);
        if (row >= end) continue;
        if (column.validity && (row & 31) == 0) column.validity[row >> 5] = valid;
        nulls += source < 0;
        switch (column.from.width) {
            case 0: bytes += text_size(column.from, source); break;
            case 1: copy_value<u8>(column, row, source); break;
            case 2: copy_value<unsigned short>(column, row, source); break;
            case 4: copy_value<u32>(column, row, source); break;
            case 8: copy_value<u64>(column, row, source); break;
            default: copy_value<uint4>(column, row, source);
        }
    }
    add_block_sum(&own->nulls, nulls);
    if (column.from.width > 0) return;
    for (int distance = 16; distance > 0; distance /= 2) bytes += __shfl_xor_sync(~0u, bytes, distance);
    if ((threadIdx.x & 31) == 0) atomicAdd(&all_bytes, bytes);
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(&own->bytes, gather.block_bytes[blockIdx.x] = all_bytes);
}

KERNEL gather_text(Gather gather) {
    const Gathered column = gather.columns[blockIdx.x / gather.blocks];
    if (column.from.width > 0) return;
    u32 earlier = 0;
    for (int back = 1 + threadIdx.x; back <= blockIdx.x % gather.blocks; back += 256) earlier += gather.block_bytes[blockIdx.x - back];
    u32 done = block_sum(earlier);
    for (i64 start = gather.start(), end = gather.end(); start < end; start += 256) {
        i64 row = start + threadIdx.x;
        int source = gather.source_of(column.from, row), size = text_size(column.from, source);
        int from = size ? column.from.offsets[source] : 0, to = claim_in_order(size, done);
        if (row == 0) column.offsets[0] = 0;
        if (row < end) column.offsets[row + 1] = to + size;
        if (size <= LONG_TEXT) copy_bytes(column.data + to, column.from.data + from, size, 0, 1);
        for (u32 lanes = __ballot_sync(~0u, size > LONG_TEXT); lanes; lanes &= lanes - 1) {
            int owner = __ffs(lanes) - 1;
            copy_bytes(column.data + __shfl_sync(~0u, to, owner), column.from.data + __shfl_sync(~0u, from, owner),
                       __shfl_sync(~0u, size, owner), threadIdx.x & 31, 32);
        }
    }
}

enum Unit { BYTE, OFFSET, BIT };

// One buffer of one table, which goes to its place in a longer one. Offsets grow by the shift. Bits begin at it, their target begins as
// zeros, and they are all ones if there is no source.
struct Piece {
    i64 first_block;
    i64 unit;
    const u8* from;
    u8* to;
    i64 count;
    i64 shift;
};

KERNEL concatenate(const Piece* pieces, i64 count) {
    int low = 0;
    for (int high = count; high - low > 1;) {
        int middle = (low + high) / 2;
        if (pieces[middle].first_block <= blockIdx.x) low = middle; else high = middle;
    }
    const Piece piece = pieces[low];
    i64 start = (blockIdx.x - piece.first_block) * UNITS_IN_BLOCK, end = min(piece.count, start + UNITS_IN_BLOCK);
    if (piece.unit == BYTE) {
        copy_bytes(piece.to + start, piece.from + start, end - start, threadIdx.x, 256);
    } else if (piece.unit == OFFSET) {
        for (i64 at = start + threadIdx.x; at < end; at += 256) ((int*) piece.to)[at] = ((const int*) piece.from)[at] + piece.shift;
    } else {
        for (i64 at = start + 32 * threadIdx.x; at < end; at += 32 * 256) {
            u64 bits = (piece.from ? ((const u32*) piece.from)[at >> 5] : ~0u) & ((1ULL << min(32LL, end - at)) - 1);
            bits <<= piece.shift & 31;
            u32* word = (u32*) piece.to + ((piece.shift + at) >> 5);
            if ((u32) bits) atomicOr(word, (u32) bits);
            if (bits >> 32) atomicOr(word + 1, (u32) (bits >> 32));
        }
    }
}
