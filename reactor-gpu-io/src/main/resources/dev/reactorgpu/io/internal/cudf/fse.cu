// Zstd's finite state entropy tables (RFC 8878, section 4.1). All lanes of one warp make each call, with equal arguments.

// How many states each of up to 64 symbols has. A lane holds those of its own symbol, and of the one 32 further on.
struct Distribution {
    u32 log;
    // A symbol that is rarer than one state is worth has -1.
    int low, high;
};

// A state in one word. Its lowest byte counts all bits that follow it in the stream, so that the bytes of three add up.
static __device__ u32 make_state(u32 symbol, u32 extra_bits, u32 state_bits, u32 base) {
    return (extra_bits + state_bits) | state_bits << 8 | symbol << 16 | base << 22;
}

static __device__ u32 state_bits(u32 state) { return state >> 8 & 255; }
static __device__ u32 extra_bits(u32 state) { return (state & 255) - state_bits(state); }
static __device__ u32 symbol_of(u32 state) { return state >> 16 & 63; }
static __device__ u32 next_state(u32 state, u32 bits) { return (state >> 22) + (bits & ~(~0u << state_bits(state))); }

// For any one thread.
static __device__ u32 bits_at(Bytes in, u32 bit, u32 count) { return low_bits(load8(in.start + bit / 8) >> bit % 8, count); }

// For any one thread. The bits of a stream that is read from its end, or -1 if that lacks its mark.
static __device__ int backward_bits(Bytes in) {
    return in.size == 0 || in.start[in.size - 1] == 0 ? -1 : (int) (8 * (in.size - 1) + high_bit(in.start[in.size - 1]));
}

// Moves `in` past the description.
static __device__ bool read_distribution(Bytes& in, u32 most_log, u32 symbols, Distribution& found) {
    if (in.size == 0) return false;
    found = {5u + (in.start[0] & 15), 0, 0};
    if (found.log > most_log) return false;
    u32 bit = 4, symbol = 0;
    for (int left = 1 << found.log; left > 0;) {
        if (symbol >= symbols || bit >= 8 * in.size) return false;
        // The smallest values take one bit less.
        u32 width = high_bit(left + 1), short_values = (2u << width) - 2 - left, value = bits_at(in, bit, width + 1);
        bool is_short = low_bits(value, width) < short_values;
        int count = (int) (is_short ? low_bits(value, width) : value >> width ? value - short_values : value) - 1;
        bit += is_short ? width : width + 1;
        left -= abs(count);
        if (symbol == LANE) found.low = count;
        if (symbol == LANE + 32) found.high = count;
        symbol++;
        for (u32 zeros = count == 0 ? 3 : 0; zeros == 3; bit += 2, symbol += zeros) {
            if (bit >= 8 * in.size) return false;
            zeros = bits_at(in, bit, 2);
        }
    }
    if (bit > 8 * in.size) return false;
    in = in.after((bit + 7) / 8);
    return true;
}

struct TableScratch {
    u16 ends[64], seen[64];
};

// Deals the states out to the symbols, and leaves each state's symbol in the table.
static __device__ void spread_symbols(Distribution counts, u32* table, TableScratch& scratch) {
    u32 size = 1 << counts.log;
    u32 rare_low = __ballot_sync(ALL_LANES, counts.low < 0), rare_high = __ballot_sync(ALL_LANES, counts.high < 0);
    if (counts.low < 0) table[size - 1 - __popc(low_bits(rare_low, LANE))] = LANE;
    if (counts.high < 0) table[size - 1 - __popc(rare_low) - __popc(low_bits(rare_high, LANE))] = LANE + 32;
    u32 common = size - __popc(rare_low) - __popc(rare_high), end = warp_sum(max(counts.low, 0));
    scratch.ends[LANE] = end;
    scratch.ends[LANE + 32] = __shfl_sync(ALL_LANES, end, 31) + warp_sum(max(counts.high, 0));
    __syncwarp();
    for (u32 turn = LANE, dealt = 0; turn < size; turn += 32) {
        u32 position = turn * (size / 2 + size / 8 + 3) & (size - 1), lanes = __ballot_sync(ALL_LANES, position < common);
        u32 rank = dealt + __popc(low_bits(lanes, LANE)), symbol = 0;
        for (u32 step = 32; step > 0; step /= 2) {
            if (scratch.ends[symbol + step - 1] <= rank) symbol += step;
        }
        if (position < common) table[position] = symbol;
        dealt += __popc(lanes);
    }
}

template <class ExtraBits>
static __device__ void build_table(Distribution counts, u32* table, TableScratch& scratch, ExtraBits extra) {
    __syncwarp();
    scratch.seen[LANE] = abs(counts.low);
    scratch.seen[LANE + 32] = abs(counts.high);
    spread_symbols(counts, table, scratch);
    __syncwarp();
    for (u32 state = LANE, size = 1 << counts.log; state < size; state += 32) {
        u32 symbol = table[state], peers = __match_any_sync(ALL_LANES, symbol);
        u32 number = scratch.seen[symbol] + __popc(low_bits(peers, LANE)), bits = counts.log - high_bit(number);
        table[state] = make_state(symbol, extra(symbol), bits, (number << bits) - size);
        __syncwarp();
        if (high_bit(peers) == LANE) scratch.seen[symbol] = number + 1;
        __syncwarp();
    }
}
