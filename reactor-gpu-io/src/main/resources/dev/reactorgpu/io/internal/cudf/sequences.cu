// The sequences of Zstd blocks (RFC 8878, section 3.1.1.3.2), with a warp for each block. Only a block's three states form
// a chain. One warp follows the chains of all for 32 sequences, and then each thread works out the lengths and the offset
// of one sequence.
constexpr u32 LARGEST_BLOCK = 128 * 1024;

// ZstdBlocks lays this out. Places count from the start of the arena.
struct Block {
    // Of the Huffman tree, of the literals as they are stored, and of the decoded ones.
    u64 tree, stored_literals, literals;
    // Of the sequences as they are stored, from the byte of their modes on, and of the decoded ones.
    u64 stored_sequences, sequences;
    // The literals are in 1 or 4 Huffman streams, or are RAW or REPEATED.
    u32 streams, stored_literals_size, literal_count, stored_sequences_size, sequence_count;
    // For each table, the block that describes it.
    u32 describers[3];
    // The kernels find these: the decompressed size, which is greater than any if the block is malformed, and the
    // repeated offsets at the block's end.
    u32 size;
    int repeats[3];
};

constexpr u32 RAW = 0, REPEATED = 2;
constexpr u32 LITERAL_LENGTHS = 0, OFFSETS = 1, MATCH_LENGTHS = 2;
constexpr u32 PREDEFINED = 0, ONE_SYMBOL = 1, DESCRIBED = 2, AS_BEFORE = 3;

__device__ const signed char PREDEFINED_COUNTS[3][64] = {
    {4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1},
    {1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1},
    {1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
     1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1}};
// The least length of each code. A code's extra bits reach up to the next one's.
__device__ const u32 LEAST_LITERALS[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 18, 20, 22, 24, 28, 32,
    40, 48, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768, 65536, 131072};
__device__ const u32 LEAST_MATCH[] = {3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25,
    26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 37, 39, 41, 43, 47, 51, 59, 67, 83, 99, 131, 259, 515, 1027, 2051, 4099, 8195,
    16387, 32771, 65539, 131075};

// The three most recent offsets. Blocks are decoded side by side, so those at a block's start are not known yet. A value
// above LARGEST_OFFSET stands for one of them, less its distance from `unknown`.
constexpr int LARGEST_OFFSET = (1 << 27) - 1;

static __device__ constexpr int unknown(int which) { return LARGEST_OFFSET + ((which + 1) << 20); }

struct Repeats {
    int first, second, third;

    // What an offset is, if these come before it.
    __device__ int resolve(int offset) const {
        if (offset <= LARGEST_OFFSET) return offset;
        return offset + (offset <= unknown(0) ? first - unknown(0) : offset <= unknown(1) ? second - unknown(1) : third - unknown(2));
    }

    __device__ Repeats then(Repeats later) const { return {resolve(later.first), resolve(later.second), resolve(later.third)}; }

    __device__ Repeats of_lane(u32 lane) const {
        return {__shfl_sync(ALL_LANES, first, lane), __shfl_sync(ALL_LANES, second, lane), __shfl_sync(ALL_LANES, third, lane)};
    }
};

// What one sequence makes of the offsets before it.
static __device__ Repeats change_of(u32 offset_value, bool has_literals) {
    if (offset_value > 3) return {offset_value > LARGEST_OFFSET ? 0 : (int) offset_value - 3, unknown(0), unknown(1)};
    u32 which = offset_value - has_literals;
    return {which == 3 ? unknown(0) - 1 : unknown(which), unknown(which == 0), unknown(which < 2 ? 2 : 1)};
}

// A decoded sequence. The ends count from the block's start.
struct Sequence {
    u64 word;

    static __device__ Sequence of(u32 literals_end, u32 end, int offset) { return {literals_end | (u64) end << 18 | (u64) offset << 36}; }
    __device__ u32 literals_end() const { return low_bits(word, 18); }
    __device__ u32 end() const { return low_bits(word >> 18, 18); }
    __device__ int offset() const { return word >> 36; }
};

// 32 sequences take up to 89 bits each.
constexpr int WINDOW_WORDS = 96, WINDOW_REACH = 32 * 90;

struct SequenceSpace {
    u32 tables[512 + 256 + 512];
    // The states of a sequence, and the bit of the window at which it begins.
    uint4 steps[32];
    // The same for the next sequence, but with numbers of states. Its bit is 0 if there is none.
    uint4 next;
    union {
        TableScratch scratch;
        u32 window[WINDOW_WORDS];
    };

    __device__ u32* table(u32 which) { return tables + (which == 0 ? 0 : which == 1 ? 512 : 768); }
    __device__ u32 bits(u32 from) const { return __funnelshift_r(window[from / 32], window[from / 32 + 1], from); }
};

static __device__ u32 mode_of(const u8* modes, u32 which) { return *modes >> (6 - 2 * which) & 3; }

// Moves `in` past a table's description. A table of one symbol has a `log` of 0, and the symbol in `low`.
static __device__ bool read_description(Bytes& in, u32 mode, u32 which, Distribution& counts) {
    u32 symbols = which == LITERAL_LENGTHS ? 36 : which == OFFSETS ? 32 : 53;
    if (mode == DESCRIBED) return read_distribution(in, which == OFFSETS ? 8 : 9, symbols, counts);
    counts = {which == OFFSETS ? 5u : 6u, PREDEFINED_COUNTS[which][LANE], PREDEFINED_COUNTS[which][LANE + 32]};
    if (mode != ONE_SYMBOL) return true;
    if (in.size == 0 || in.start[0] >= symbols) return false;
    counts = {0, in.start[0], 0};
    in = in.after(1);
    return true;
}

// Returns the table's accuracy, or -1.
static __device__ int load_table(const u8* arena, const Block& describer, const u8* modes, Bytes& in, u32 which, SequenceSpace& space) {
    Distribution counts;
    if (mode_of(modes, which) == AS_BEFORE) {
        modes = arena + describer.stored_sequences;
        Bytes earlier = {modes + 1, describer.stored_sequences_size - 1};
        for (u32 table = 0; table <= which; table++) {
            if (!read_description(earlier, mode_of(modes, table), table, counts)) return -1;
        }
    } else if (!read_description(in, mode_of(modes, which), which, counts)) {
        return -1;
    }
    const u32* least = which == LITERAL_LENGTHS ? LEAST_LITERALS : LEAST_MATCH;
    auto extra = [=](u32 symbol) { return which == OFFSETS ? symbol : high_bit(least[symbol + 1] - least[symbol]); };
    if (counts.log == 0) {
        space.table(which)[0] = make_state(counts.low, extra(counts.low), 0, 0);
    } else {
        build_table(counts, space.table(which), space.scratch, extra);
    }
    return counts.log;
}

// For one thread. It may go on past the last sequence, because any state leads to a state.
static __device__ void follow_states(SequenceSpace& space) {
    uint4 next = space.next;
    if (next.w == 0) return;
#pragma unroll 8
    for (u32 i = 0; i < 32; i++) {
        u32 literals = space.table(LITERAL_LENGTHS)[next.x], offset = space.table(OFFSETS)[next.y], match = space.table(MATCH_LENGTHS)[next.z];
        space.steps[i] = make_uint4(literals, offset, match, next.w);
        next.w -= (literals + offset + match) & 255;
        u32 bits = space.bits(next.w);
        next.y = next_state(offset, bits);
        next.z = next_state(match, bits >>= state_bits(offset));
        next.x = next_state(literals, bits >> state_bits(match));
    }
    space.next = next;
}

// One warp's way through its block. A call that returns false has found the block malformed.
struct SequenceReader {
    Bytes in;
    Sequence* out;
    u32 left, literal_count, literals_done, done;
    int bit, window_start;
    Repeats repeats;

    __device__ bool open(u8* arena, const Block* blocks, const Block& block, SequenceSpace& space) {
        const u8* modes = arena + block.stored_sequences;
        in = {modes + 1, block.stored_sequences_size - 1};
        out = (Sequence*) (arena + block.sequences);
        u32 logs = 0, states[3];
#pragma unroll 1
        for (u32 which = 0; which < 3; which++) {
            int log = load_table(arena, blocks[block.describers[which]], modes, in, which, space);
            if (log < 0) return false;
            logs |= log << 8 * which;
        }
        bit = backward_bits(in);
#pragma unroll
        for (u32 which = 0; which < 3; which++) {
            bit -= (u8) (logs >> 8 * which);
            if (bit < 0) return false;
            states[which] = bits_at(in, bit, (u8) (logs >> 8 * which));
        }
        space.next = make_uint4(states[0], states[1], states[2], 0);
        return true;
    }

    __device__ void load_window(SequenceSpace& space) {
        int first_word = (bit - WINDOW_REACH) >> 5;
        window_start = 32 * first_word;
        __syncwarp();
#pragma unroll
        for (int i = 0; i < WINDOW_WORDS; i += 32) {
            int at = 4 * (first_word + i + (int) LANE);
            space.window[i + LANE] = left == 0 || at < 0 || at >= (int) in.size ? 0 : load8(in.start + at);
        }
        space.next.w = left == 0 ? 0 : bit - window_start;
    }

    // Turns the steps into sequences.
    __device__ bool take_steps(const SequenceSpace& space) {
        u32 literals = 0, match = 0;
        Repeats mine = {unknown(0), unknown(1), unknown(2)};
        bool is_broken = false;
        if (LANE < left) {
            uint4 step = space.steps[LANE];
            auto take = [&](u32 state) { return low_bits(space.bits(step.w -= extra_bits(state)), extra_bits(state)); };
            u32 offset_value = (1u << symbol_of(step.y)) + take(step.y);
            match = LEAST_MATCH[symbol_of(step.z)] + take(step.z);
            literals = LEAST_LITERALS[symbol_of(step.x)] + take(step.x);
            mine = change_of(offset_value, literals > 0);
            is_broken = LANE == left - 1 && window_start + (int) step.w != 0;
        }
        for (u32 distance = 1; distance < 32; distance *= 2) {
            Repeats earlier = mine.of_lane(LANE - distance & 31);
            if (LANE >= distance) mine = earlier.then(mine);
        }
        mine = repeats.then(mine);
        u32 literals_end = literals_done + warp_sum(literals), end = done + warp_sum(literals + match);
        is_broken |= mine.first <= 0 || literals_end > literal_count || end > LARGEST_BLOCK;
        if (LANE < left) out[LANE] = Sequence::of(literals_end, end, mine.first);
        out += 32;
        left -= min(32u, left);
        bit = window_start + (int) space.next.w;
        repeats = mine.of_lane(31);
        literals_done = __shfl_sync(ALL_LANES, literals_end, 31);
        done = __shfl_sync(ALL_LANES, end, 31);
        return !__any_sync(ALL_LANES, is_broken) && (left == 0 || bit >= 0);
    }
};

// Each warp brings its own block, or null.
static __device__ void decode_sequences(u8* arena, const Block* blocks, Block* block, SequenceSpace* spaces) {
    SequenceReader reader = {};
    reader.repeats = {unknown(0), unknown(1), unknown(2)};
    reader.left = block ? block->sequence_count : 0;
    reader.literal_count = block ? block->literal_count : 0;
    bool whole = reader.left == 0 || reader.open(arena, blocks, *block, spaces[WARP]);
    while (true) {
        if (!whole) reader.left = 0;
        reader.load_window(spaces[WARP]);
        if (!__syncthreads_or(reader.left > 0)) break;
        if (WARP == blockIdx.x % WARPS && LANE < WARPS) follow_states(spaces[LANE]);
        __syncthreads();
        if (reader.left > 0) whole = reader.take_steps(spaces[WARP]);
    }
    if (!block) return;
    block->size = whole ? reader.done + reader.literal_count - reader.literals_done : ~0u;
    block->repeats[0] = reader.repeats.first;
    block->repeats[1] = reader.repeats.second;
    block->repeats[2] = reader.repeats.third;
}
