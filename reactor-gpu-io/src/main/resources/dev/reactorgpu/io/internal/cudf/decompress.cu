// The first stage of decoding pages. Zstd takes two kernels, because the entropy codes of all blocks can be read side by
// side, while a block's copies need the blocks before it.

// The first half of the grid reads sequences and the second literals, with a warp for each Zstd block.
KERNEL decode_entropy(u8* arena, u64* faults, Block* blocks, u64 count) {
    __shared__ union {
        SequenceSpace sequences[WARPS];
        HuffmanSpace literals[WARPS];
    } spaces;
    u32 half = (count + WARPS - 1) / WARPS, index = blockIdx.x % half * WARPS + WARP;
    if (blockIdx.x < half) return decode_sequences(arena, blocks, index < count ? blocks + index : nullptr, spaces.sequences);
    if (index >= count) return;
    const Block& block = blocks[index];
    if (block.streams == REPEATED) {
        u64 word = 0x0101010101010101ULL * arena[block.stored_literals];
        for (u32 i = LANE; 8 * i < block.literal_count; i += 32) ((u64*) (arena + block.literals))[i] = word;
    } else if (block.streams != RAW) {
        Bytes in = {arena + block.stored_literals, block.stored_literals_size};
        require(faults, decode_literals(arena + block.tree, in, block.streams, arena + block.literals, block.literal_count, spaces.literals[WARP]));
    }
}

// A thread takes a sequence. The literals that the last one leaves are one more, without a copy.
static __device__ bool execute_sequences(const u8* arena, const Block& block, Repeats repeats, u8* out, u32 done) {
    const Sequence* sequences = (const Sequence*) (arena + block.sequences);
    const u8* literals = arena + block.literals;
    u32 count = block.sequence_count;
    Sequence rest = Sequence::of(block.literal_count, block.size, 1);
    auto before = [=](u32 i) { return i == 0 ? Sequence{0} : i <= count ? sequences[i - 1] : rest; };
    Sequence previous = before(ME), mine = before(ME + 1), last = before(THREADS);
    for (u32 first = 0, start = done; first <= count;) {
        u32 copy_start = done + previous.end() + mine.literals_end() - previous.literals_end(), end = done + last.end();
        int offset = repeats.resolve(mine.offset());
        Element elements[] = {{done + previous.end(), copy_start, (int) ~previous.literals_end()}, {copy_start, done + mine.end(), offset}};
        bool outside = first + ME < count && (offset <= 0 || (u32) offset > copy_start);
        // The next ones load meanwhile.
        first += THREADS;
        previous = before(first + ME);
        mine = before(first + ME + 1);
        last = before(first + THREADS);
        if (__syncthreads_or(outside)) return false;
        expand(literals, out, start, end, elements);
        start = end;
    }
    return true;
}

static __device__ bool execute_frame(u8* arena, const Page& page, const Block* blocks) {
    u8* out = arena + page.body;
    u32 done = 0;
    Repeats repeats = {1, 4, 8};
    for (u32 i = 0; i < page.blocks; i++) {
        const Block& block = blocks[page.first_block + i];
        if (block.size > min(LARGEST_BLOCK, page.body_size - done)) return false;
        if (block.sequence_count == 0) {
            copy(out + done, arena + block.literals, block.size);
            __syncthreads();
        } else if (execute_sequences(arena, block, repeats, out, done)) {
            repeats = repeats.then({block.repeats[0], block.repeats[1], block.repeats[2]});
        } else {
            return false;
        }
        done += block.size;
    }
    if (done != page.body_size) return false;
    return page.codec != CHECKED_ZSTD || WARP > 0 || (u32) xxhash(out, done) == (u32) load8(arena + page.stored + page.stored_size - 4);
}

KERNEL decompress_zstd(u8* arena, u64* faults, const Page* pages, const Block* blocks) {
    const Page& page = pages[blockIdx.x];
    if (page.codec == ZSTD || page.codec == CHECKED_ZSTD) require(faults, execute_frame(arena, page, blocks));
}

KERNEL decompress_snappy(u8* arena, u64* faults, const Page* pages) {
    const Page& page = pages[blockIdx.x];
    if (page.codec == SNAPPY) require(faults, unsnap({arena + page.stored, page.stored_size}, arena + page.body, page.body_size));
}
