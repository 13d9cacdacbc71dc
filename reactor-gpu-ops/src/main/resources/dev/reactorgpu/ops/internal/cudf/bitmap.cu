// Builds the bitmap of a join's integer key, which hashing.cu describes. It comes after index.cu. Keys are signed.
#define WORDS_IN_THREAD 8

HELPER i64 integer_at(const Key& key, i64 row) {
    int unused = 64 - 8 * key.width;
    return (i64) (key.word(row) << unused) >> unused;
}

// Each key has two words of ranges.
KERNEL measure_keys(const Key* keys, i64 count, i64 rows, u64* ranges) {
    for (int i = 0; i < count; i++) {
        const Key key = keys[i];
        u64 range[2] = {};
        for (i64 row = blockIdx.x * (i64) blockDim.x + threadIdx.x; row < rows; row += gridDim.x * (i64) blockDim.x) {
            if (!key.is_null(row)) extend_range(range, integer_at(key, row));
        }
        merge_ranges(ranges + 2 * i, range);
    }
}

KERNEL set_bits(i64 rows, i64 least, u64* bitmap, Key key) {
    THREAD(row, rows);
    if (key.is_null(row)) return;
    u64 offset = (u64) integer_at(key, row) - (u64) least;
    u32* bits = (u32*) (bitmap + (offset >> 5));
    u32 bit = 1u << (offset & 31);
    if (!(*bits & bit)) atomicOr(bits, bit);
}

// The runs of places need only be disjoint, so each warp takes its own from a counter.
KERNEL assign_places(i64 words, u64* bitmap, u32* taken) {
    int lane = threadIdx.x & 31;
    i64 first = (blockIdx.x * (i64) blockDim.x + threadIdx.x - lane) * WORDS_IN_THREAD + lane;
    u32 bits[WORDS_IN_THREAD], own = 0;
    for (int i = 0; i < WORDS_IN_THREAD; i++) {
        bits[i] = first + 32 * i < words ? (u32) bitmap[first + 32 * i] : 0;
        own += __popc(bits[i]);
    }
    u32 through = warp_running_sum(own);
    u32 place = __shfl_sync(~0u, lane == 31 && through ? atomicAdd(taken, through) : 0, 31) + through - own;
    for (int i = 0; i < WORDS_IN_THREAD; i++) {
        if (bits[i]) bitmap[first + 32 * i] = (u64) place << 32 | bits[i];
        place += __popc(bits[i]);
    }
}

// As `enter`, but a key's slot is its place in the bitmap.
KERNEL enter_by_place(i64 rows, const u64* bitmap, i64 least, i64 count, int* slots, const Key* key, Runs runs) {
    THREAD(row, rows);
    int seen = key->is_null(row) ? 0 : atomicCAS(slots + place_in_bitmap(bitmap, least, count, integer_at(*key, row)), 0, (int) row + 1);
    runs.add(row, seen == 0 ? row : seen - 1);
}
