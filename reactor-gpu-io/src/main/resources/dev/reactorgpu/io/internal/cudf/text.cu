// Values of varying length. Measuring a page gives the end of each of its values in the text, whatever the encoding.

// Each size says where the next one is, so one thread follows them, through shared memory. Returns whether all fit.
static __device__ bool find_ends(Bytes text, u32 values, u32* ends) {
    constexpr u32 WORDS = 2048;
    __shared__ u32 window[WORDS + 1], reached[2];
    for (u32 at = 0, found = 0; found < values; at = reached[0], found = reached[1]) {
        u32 rest = text.size - at, limit = min(rest, 4 * WORDS);
        for (u32 word = ME; 4 * word < limit; word += THREADS) window[word] = load8(text.start + at + 4 * word);
        __syncthreads();
        if (ME == 0) {
            u32 next = 0, count = found;
            while (count < values && next + 4 <= limit) {
                u32 size = __funnelshift_r(window[next / 4], window[next / 4 + 1], 8 * next);
                if (size > rest - next - 4) break;
                next += 4 + size;
                ends[count] = at + next - 4 * (count + 1);
                count++;
            }
            reached[0] = at + next;
            reached[1] = count;
        }
        __syncthreads();
        if (reached[1] == found) return false;
    }
    return true;
}

// Stores the running sum of the sizes, and returns their total. It ends with a barrier.
template <class Size>
static __device__ u64 add_up(u32 values, u32* ends, Size size_of) {
    constexpr u32 EACH = 4;
    u64 done = 0, total;
    for (u32 first = 0; first < values; first += EACH * THREADS, done += total) {
        u32 mine = first + EACH * ME;
        u64 sums[EACH], sum = 0;
        for (u32 i = 0; i < EACH; i++) sums[i] = sum += mine + i < values ? size_of(mine + i) : 0;
        u64 before = done + running_sum(sum, total) - sum;
        for (u32 i = 0; i < EACH; i++) {
            if (mine + i < values) ends[mine + i] = before + sums[i];
        }
    }
    __syncthreads();
    return done;
}

// Lays values end to end. `place(i)` is where a value begins in the text.
template <class Place>
static __device__ void gather_text(const u8* text, u32 values, const u32* ends, u8* out, Place place) {
    __shared__ u32 tile_ends[THREADS], shifts[THREADS];
    u32 skew = (u64) out & 7;
    bool are_short = ends[values - 1] < 16ULL * values;
    for (u32 first = 0; first < values; first += THREADS) {
        u32 i = min(first + ME, values - 1), start = start_of(ends, i), end = ends[i], shift = place(i) - start;
        if (are_short && !__syncthreads_or(end - start > 64)) {
            for (u32 at = start; first + ME < values && at < end; at++) out[at] = text[shift + at];
            continue;
        }
        tile_ends[ME] = end;
        shifts[ME] = shift;
        __syncthreads();
        // Each thread puts together aligned words of the output. Positions count from the word in which `out` begins.
        u32 from = start_of(ends, first) + skew, to = tile_ends[THREADS - 1] + skew;
        for (u32 word = (from & ~7u) + 8 * ME; word < to; word += 8 * THREADS) {
            u32 low = max(word, from), high = min(word + 8, to);
            u64 bytes = 0;
            for (u32 at = low, value = holder(tile_ends, low - skew); at < high; value++) {
                u32 count = min(high, tile_ends[value] + skew) - at;
                bytes |= count == 0 ? 0 : load8(text + (u32) (shifts[value] + at - skew)) << (64 - 8 * count) >> (64 - 8 * count) << 8 * (at - word);
                at += count;
            }
            if (high - low == 8) {
                *(u64*) (out - skew + word) = bytes;
            } else {
                for (u32 at = low; at < high; at++) out[at - skew] = bytes >> 8 * (at - word);
            }
        }
        __syncthreads();
    }
}

// DELTA_BYTE_ARRAY, in which a value shares a prefix with the one before. A byte comes from the suffix of the latest value
// whose prefix does not reach it.
static __device__ void join_prefixes(const u8* suffixes, u32 values, const u32* prefixes, const u32* ends, u8* out) {
    __shared__ u32 tile_ends[THREADS], lengths[THREADS], shifts[THREADS];
    __shared__ int shorter[THREADS];
    for (u32 first = 0, taken = 0, total; first < values; first += THREADS, taken += total) {
        u32 i = min(first + ME, values - 1), from = start_of(ends, first), prefix = prefixes[i];
        u32 suffix = first + ME < values ? ends[i] - start_of(ends, i) - prefix : 0;
        u32 shift = taken + running_sum(suffix, total) - suffix - prefix;
        shifts[ME] = shift;
        tile_ends[ME] = ends[i] - from;
        lengths[ME] = prefix;
        __syncthreads();
        int earlier = (int) ME - 1;
        while (earlier >= 0 && lengths[earlier] >= prefix) earlier--;
        shorter[ME] = earlier;
        __syncthreads();
        for (u32 byte = ME; byte < tile_ends[THREADS - 1]; byte += THREADS) {
            int value = holder(tile_ends, byte);
            u32 within = byte - start_of(tile_ends, value);
            while (value >= 0 && lengths[value] > within) value = shorter[value];
            out[from + byte] = value >= 0 ? suffixes[shifts[value] + within] : out[start_of(ends, first - 1) + within];
        }
    }
}
