// The Huffman-coded literals of a Zstd block (RFC 8878, section 4.2). A warp builds the table, and a lane reads a stream.
constexpr u32 LONGEST_CODE = 11;

struct HuffmanSpace {
    // By the next bits of the stream: a code's length, and above that its symbol.
    u16 codes[1 << LONGEST_CODE];
    u32 states[64];
    u8 weights[256];
    TableScratch scratch;
};

// Two states take turns until the stream runs out. Returns the number of weights, or 0.
static __device__ u32 read_coded_weights(Bytes in, HuffmanSpace& space) {
    Distribution counts;
    if (!read_distribution(in, 6, LONGEST_CODE + 1, counts)) return 0;
    build_table(counts, space.states, space.scratch, [](u32) { return 0u; });
    int bit = backward_bits(in) - 2 * (int) counts.log;
    if (bit < 0) return 0;
    u32 state = space.states[bits_at(in, bit + counts.log, counts.log)], other = space.states[bits_at(in, bit, counts.log)];
    for (u32 count = 0; count < 254; count++) {
        space.weights[count] = symbol_of(state);
        bit -= state_bits(state);
        if (bit < 0) {
            space.weights[count + 1] = symbol_of(other);
            return count + 2;
        }
        u32 next = space.states[next_state(state, bits_at(in, bit, 8))];
        state = other;
        other = next;
    }
    return 0;
}

// The host has checked that the description has the size that its first byte gives.
static __device__ u32 read_weights(const u8* tree, HuffmanSpace& space) {
    if (tree[0] < 128) return read_coded_weights({tree + 1, tree[0]}, space);
    u32 count = tree[0] - 127;
    for (u32 i = LANE; i < count; i += 32) space.weights[i] = tree[1 + i / 2] >> (i % 2 ? 0 : 4) & 15;
    return count;
}

// Returns the length of the longest code, or 0 if the description is malformed.
static __device__ u32 build_codes(const u8* tree, HuffmanSpace& space) {
    u32 count = read_weights(tree, space), entries = 0;
    __syncwarp();
    // Each lane counts the table's entries for the weight that is its number.
    for (u32 symbol = 0; symbol < count; symbol++) entries += space.weights[symbol] == LANE ? 1u << LANE >> 1 : 0;
    u32 used = __shfl_sync(ALL_LANES, warp_sum(entries), 31);
    if (used == 0 || used >> LONGEST_CODE) return 0;
    u32 log = high_bit(used) + 1, rest = (1 << log) - used, last_weight = high_bit(rest) + 1;
    entries += LANE == last_weight ? rest : 0;
    if (__popc(rest) != 1 || __shfl_sync(ALL_LANES, entries, 1) < 2) return 0;
    u32 next = warp_sum(entries) - entries;
    for (u32 symbol = 0; symbol <= count; symbol++) {
        u32 weight = symbol < count ? space.weights[symbol] : last_weight, size = 1u << weight >> 1;
        u32 start = __shfl_sync(ALL_LANES, next, weight);
        for (u32 i = LANE; i < size; i += 32) space.codes[start + i] = (log + 1 - weight) | symbol << 8;
        if (LANE == weight) next += size;
    }
    __syncwarp();
    return log;
}

// For one thread. It loads a word before it needs it. Past the stream's start it reads rubbish, which the end shows.
struct CodeReader {
    const u64* words;
    int bit, index;
    u64 high, low, ahead;

    __device__ CodeReader(const u64* words, int bit) : words(words), bit(bit), index(bit >> 6) {
        high = words[index];
        low = words[max(index - 1, 0)];
        ahead = words[max(index - 2, 0)];
    }

    template <u32 COUNT>
    __device__ u32 take(const u16* codes, u32 log) {
        u64 window = high << 1 << (63 - (bit & 63)) | low >> (bit & 63);
        u32 symbols = 0;
#pragma unroll
        for (u32 i = 0; i < COUNT; i++) {
            u32 code = codes[(u32) (window >> 32) >> (32 - log)];
            window <<= code & 63;
            bit -= code & 63;
            symbols |= code >> 8 << 8 * i;
        }
        if (bit >> 6 != index) {
            index--;
            high = low;
            low = ahead;
            ahead = words[max(index - 2, 0)];
        }
        return symbols;
    }
};

// For one thread.
static __device__ bool read_stream(Bytes in, const u16* codes, u32 log, u8* out, u32 count) {
    int bits = backward_bits(in), skew = (u64) in.start & 7;
    if (bits < 0) return false;
    CodeReader reader((const u64*) (in.start - skew), 8 * skew + bits);
    u32 done = 0;
    for (; done < count && (u64) (out + done) % 4 != 0; done++) out[done] = reader.take<1>(codes, log);
    for (; done + 4 <= count; done += 4) *(u32*) (out + done) = reader.take<4>(codes, log);
    for (; done < count; done++) out[done] = reader.take<1>(codes, log);
    return reader.bit == 8 * skew;
}

// Reads one stream or four. Each lane returns whether its own was well formed.
static __device__ bool decode_literals(const u8* tree, Bytes in, u32 streams, u8* out, u32 count, HuffmanSpace& space) {
    u32 log = build_codes(tree, space);
    if (log == 0 || LANE >= streams) return log > 0;
    if (streams == 4) {
        u64 sizes = load8(in.start);
        u32 start = 6, share = (count + 3) / 4;
        for (u32 stream = 0; stream < LANE; stream++) start += (u16) (sizes >> 16 * stream);
        u32 size = LANE < 3 ? (u16) (sizes >> 16 * LANE) : in.size - start;
        if (count < 6 || start > in.size || size > in.size - start) return false;
        in = {in.start + start, size};
        out += LANE * share;
        count = LANE < 3 ? share : count - 3 * share;
    }
    return read_stream(in, space.codes, log, out, count);
}
