// Parquet's DELTA_BINARY_PACKED integers. One thread reads the headers of many miniblocks, and all share their values.
static __device__ bool read_zigzag(Bytes in, u32& at, u64& value) {
    u64 coded = 0;
    for (u32 shift = 0; shift < 64 && at < in.size; shift += 7) {
        u64 byte = in.start[at++];
        coded |= (byte & 127) << shift;
        value = coded >> 1 ^ 0 - (coded & 1);
        if (byte < 128) return shift < 63 || byte < 2;
    }
    return false;
}

struct Miniblocks {
    u64 least[THREADS];
    u32 places[THREADS];
    u8 widths[THREADS];
    u32 count;
    // Where the reading stands.
    u32 at, widths_at, left_in_block;
    u64 block_least;

    // For one thread. Leaves no miniblocks if one is malformed. The last may lack its padding.
    __device__ void read(Bytes in, u32 in_block, u32 size, u32 deltas) {
        u32 found = count = 0, place = at;
        for (; found < THREADS && deltas > 0; found++, left_in_block--, deltas -= min(deltas, size)) {
            if (left_in_block == 0) {
                if (!read_zigzag(in, place, block_least) || in_block > in.size - place) return;
                widths_at = place;
                place += left_in_block = in_block;
            }
            u64 width = in.start[widths_at++];
            if (width > 64 || (min(deltas, size) * width + 7) / 8 > in.size - place) return;
            least[found] = block_least;
            places[found] = place;
            widths[found] = width;
            place += min(size * width / 8, (u64) (in.size - place));
        }
        at = place;
        count = found;
    }

    __device__ u64 delta(Bytes in, u32 miniblock, u32 index) const {
        u32 width = widths[miniblock];
        u64 bit = (u64) index * width;
        const u8* address = in.start + places[miniblock] + bit / 8;
        u64 word = load8(address) >> bit % 8 | (u64) address[8] << 1 << (63 - bit % 8);
        return least[miniblock] + (width == 64 ? word : word & ((1ULL << width) - 1));
    }
};

static __device__ Miniblocks& shared_miniblocks() {
    __shared__ Miniblocks miniblocks;
    return miniblocks;
}

// Writes exactly this many integers of 4 or 8 bytes, and moves `in` past them. It ends with a barrier.
static __device__ bool decode_deltas(Bytes& in, u32 values, u8* out, u32 width) {
    Miniblocks& miniblocks = shared_miniblocks();
    u32 at = 0, block_size, in_block, declared;
    u64 last, total;
    if (!in.varint(at, block_size) || !in.varint(at, in_block) || !in.varint(at, declared) || !read_zigzag(in, at, last)) return false;
    if (declared != values || in_block == 0 || block_size == 0 || block_size >> 23 || block_size % (8ULL * in_block) != 0) return false;
    auto store = [=](u32 i, u64 value) { if (width == 4) ((u32*) out)[i] = value; else ((u64*) out)[i] = value; };
    u32 size = block_size / in_block;
    __syncthreads();
    if (ME == 0) {
        store(0, last);
        miniblocks.at = at;
        miniblocks.left_in_block = 0;
    }
    for (u32 done = 1; done < values;) {
        __syncthreads();
        if (ME == 0) miniblocks.read(in, in_block, size, values - done);
        __syncthreads();
        u32 count = min(values - done, miniblocks.count * size);
        if (count == 0) return false;
        for (u32 first = 0; first < count; first += THREADS, last += total) {
            u32 i = first + ME;
            u64 sum = running_sum(i < count ? miniblocks.delta(in, i / size, i % size) : 0, total);
            if (i < count) store(done + i, last + sum);
        }
        done += count;
    }
    __syncthreads();
    in = in.after(miniblocks.at);
    return true;
}
