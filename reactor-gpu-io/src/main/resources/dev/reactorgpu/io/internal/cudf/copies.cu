// The last step of Snappy and of Zstd, whose output is literals and copies of earlier output. Each output byte has a
// thread, which follows the copies back to the byte's origin.
constexpr u32 TILE = 8 * THREADS;

// An element for each thread. It may be empty.
struct Elements {
    u32 ends[THREADS];
    // A copy's distance, or the complement of a literal's position in the input.
    int sources[THREADS];
};

static __device__ Elements& shared_elements() {
    __shared__ Elements elements;
    return elements;
}

// Writes the elements' bytes from the `first` on, as many as suit, and returns their count.
static __device__ u32 expand_tile(const u8* in, u8* out, u32 done, const Elements& elements, u32 first) {
    __shared__ volatile int origins[TILE];
    const u32* ends = elements.ends;
    u32 count = min(TILE, ends[THREADS - 1] - first);
    int base = done + first;
    if (count == TILE) {
        u32 element = holder(ends, first), rest = ends[element] - first;
        if (rest >= TILE / 2 && elements.sources[element] < 0) {
            copy(out + base, in + ~elements.sources[element] + (first - start_of(ends, element)), rest);
            return rest;
        }
    }
    for (u32 i = ME; i < count; i += THREADS) {
        u32 element = holder(ends, first + i);
        int source = elements.sources[element];
        origins[i] = source < 0 ? source - (first + i - start_of(ends, element)) : base + i - source;
    }
    __syncthreads();
    // All loads come before the first store, so that their waits overlap.
    u8 bytes[TILE / THREADS];
#pragma unroll
    for (u32 turn = 0; turn < TILE / THREADS; turn++) {
        u32 i = ME + turn * THREADS;
        if (i >= count) break;
        // Whatever another thread has stored so far is a step on the same way, so this needs no barrier.
        int origin = origins[i];
        while (origin >= base) {
            origin = origins[origin - base];
            origins[i] = origin;
        }
        bytes[turn] = *(origin < 0 ? in + ~origin : out + origin);
    }
#pragma unroll
    for (u32 turn = 0; turn < TILE / THREADS; turn++) {
        if (ME + turn * THREADS < count) out[base + ME + turn * THREADS] = bytes[turn];
    }
    return count;
}

// Writes the elements' bytes after the `done` bytes of output. It needs a barrier before it.
static __device__ void expand(const u8* in, u8* out, u32 done, const Elements& elements) {
    for (u32 first = 0, total = elements.ends[THREADS - 1]; first < total; __syncthreads()) {
        first += expand_tile(in, out, done, elements, first);
    }
}
