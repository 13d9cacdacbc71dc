// Snappy with a thread for each byte. Every thread reads its input byte as if an element began there, and the chain
// from the window's first byte shows which ones really do.
struct Tag {
    // In the input and in the output.
    u32 size, length;
    // As an Element has it.
    int source;
    bool is_copy;
};

static __device__ Tag tag_at(Bytes in, u32 at) {
    if (at >= in.size) return {THREADS, 0, 0, false};
    u64 word = load8(in.start + at);
    u32 kind = word & 3, upper = word >> 2 & 63;
    if (kind == 0) {
        u32 extra = upper < 60 ? 0 : upper - 59;
        u32 length = 1 + min(extra ? low_bits(word >> 8, 8 * extra) : upper, in.size);
        return {1 + extra + length, length, (int) ~(at + 1 + extra), false};
    }
    if (kind == 1) return {2, 4 + (upper & 7), (int) (upper >> 3 << 8 | low_bits(word >> 8, 8)), true};
    return {kind == 2 ? 3u : 5u, upper + 1, (int) low_bits(word >> 8, kind == 2 ? 16 : 32), true};
}

// Whether an element of this size really begins at this thread. The window's elements take `window_size` bytes.
static __device__ bool is_on_chain(u32 size, u32& window_size) {
    __shared__ u32 exits[THREADS];
    u32 next = ME + size, visited = 1u << LANE, warp_end = 32 * (WARP + 1);
    // An element has two bytes or more, so a warp has at most 16.
    for (int doubling = 0; doubling < 4; doubling++) {
        u32 later = __shfl_sync(ALL_LANES, visited, next & 31), further = __shfl_sync(ALL_LANES, next, next & 31);
        if (next < warp_end) {
            visited |= later;
            next = further;
        }
    }
    exits[ME] = next;
    __syncthreads();
    u32 entry = 0;
    while (entry < 32 * WARP) entry = exits[entry];
    for (window_size = entry; window_size < THREADS;) window_size = exits[window_size];
    visited = __shfl_sync(ALL_LANES, visited, entry & 31);
    return entry < warp_end && (visited >> LANE & 1);
}

// Returns whether the input is well formed and has exactly this size.
static __device__ bool unsnap(Bytes in, u8* out, u32 size) {
    u32 at = 0, done = 0, declared;
    if (!in.varint(at, declared) || declared != size) return false;
    while (at < in.size) {
        u32 window_size, total;
        Tag mine = tag_at(in, at + ME);
        bool real = is_on_chain(mine.size, window_size) && mine.length > 0;
        u32 end = running_sum(real ? mine.length : 0u, total);
        bool outside = mine.size > in.size - (at + ME)
                || (mine.is_copy && (mine.source <= 0 || (u32) mine.source > done + end - mine.length));
        if (__syncthreads_or(real && outside) || total > size - done) return false;
        expand(in.start, out, done, done + total, {Element{done + end - (real ? mine.length : 0), done + end, mine.source}});
        at += window_size;
        done += total;
    }
    return done == size;
}
