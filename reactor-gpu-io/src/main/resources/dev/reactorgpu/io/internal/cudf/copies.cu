// The last step of Snappy and of Zstd, whose output is literals and copies of earlier output. For a tile of the output, the
// elements first note where each of their bytes comes from. Each byte then follows the copies back to its origin.
constexpr u32 TILE = 8 * THREADS;

// A piece of the output, which may be empty.
struct Element {
    u32 start, end;
    // A copy's distance, or the complement of a literal's position in the input.
    int source;
};

// An origin is a position in the output, or the complement of one in the input.
static __device__ void note_origins(Element element, u32 tile_start, u32 tile_end, volatile int* origins) {
    constexpr int LONGEST_ALONE = 12;
    u32 from = max(element.start, tile_start);
    int length = (int) min(element.end, tile_end) - (int) from, place = from - tile_start;
    int first = element.source < 0 ? element.source - (int) (from - element.start) : from - element.source;
    for (int i = 0; length <= LONGEST_ALONE && i < length; i++) origins[place + i] = first < 0 ? first - i : first + i;
    for (u32 lanes = __ballot_sync(ALL_LANES, length > LONGEST_ALONE); lanes != 0; lanes ^= 1u << high_bit(lanes)) {
        int its_place = __shfl_sync(ALL_LANES, place, high_bit(lanes)), its_first = __shfl_sync(ALL_LANES, first, high_bit(lanes));
        for (int i = LANE, its_length = __shfl_sync(ALL_LANES, length, high_bit(lanes)); i < its_length; i += 32) {
            origins[its_place + i] = its_first < 0 ? its_first - i : its_first + i;
        }
    }
}

static __device__ void follow_origins(const u8* in, u8* out, int tile_start, u32 count, volatile int* origins) {
    // All loads come before the first store, so that their waits overlap.
    u8 bytes[TILE / THREADS];
#pragma unroll
    for (u32 turn = 0; turn < TILE / THREADS; turn++) {
        u32 i = ME + turn * THREADS;
        if (i >= count) break;
        // Whatever another thread has stored so far is a step on the same way, so this needs no barrier.
        int origin = origins[i];
        while (origin >= tile_start) {
            origin = origins[origin - tile_start];
            origins[i] = origin;
        }
        bytes[turn] = *(origin < 0 ? in + ~origin : out + origin);
    }
#pragma unroll
    for (u32 turn = 0; turn < TILE / THREADS; turn++) {
        if (ME + turn * THREADS < count) out[tile_start + ME + turn * THREADS] = bytes[turn];
    }
}

// Writes the output from `start` to `end`, which all threads' elements fill between them.
template <u32 COUNT>
static __device__ void expand(const u8* in, u8* out, u32 start, u32 end, const Element (&elements)[COUNT]) {
    __shared__ volatile int origins[TILE];
    __shared__ Element long_literal;
    for (; start < end; __syncthreads()) {
        u32 tile_end = min(end, start + TILE);
        bool has_long_literal = false;
#pragma unroll
        for (u32 i = 0; i < COUNT; i++) {
            Element element = elements[i];
            bool is_long_literal = element.source < 0 && element.start <= start && element.end >= start + TILE / 2;
            if (is_long_literal) long_literal = element;
            has_long_literal |= is_long_literal;
            note_origins(element, start, is_long_literal ? start : tile_end, origins);
        }
        if (__syncthreads_or(has_long_literal)) {
            tile_end = long_literal.end;
            copy(out + start, in + ~long_literal.source + (start - long_literal.start), tile_end - start);
        } else {
            follow_origins(in, out, start, tile_end - start, origins);
        }
        start = tile_end;
    }
}
