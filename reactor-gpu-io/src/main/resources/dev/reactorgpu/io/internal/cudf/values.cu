// The values of pages. The first two kernels measure text, and make fixed-width values plain. The last writes the columns.

// The two delta encodings of byte arrays. Moves `in` to the text, and returns the bytes of all values or -1.
static __device__ i64 read_lengths(u8* arena, Bytes& in, const Page& page, const Leaf& leaf) {
    u32 *ends = (u32*) (arena + page.ends), *prefixes = page.encoding == PREFIXED ? (u32*) (arena + page.numbers) : nullptr;
    if (prefixes && !decode_deltas(in, page.present, (u8*) prefixes, 4)) return -1;
    if (!decode_deltas(in, page.present, (u8*) ends, 4)) return -1;
    auto size_of = [=](u32 i) { return (u64) ends[i] + (prefixes ? prefixes[i] : 0); };
    u64 mine = 0, stored;
    bool is_broken = false;
    for (u32 i = ME; i < page.present; i += THREADS) {
        mine += ends[i];
        is_broken |= (prefixes && prefixes[i] > (i == 0 ? 0 : size_of(i - 1))) || (leaf.stored_width > 0 && size_of(i) != leaf.stored_width);
    }
    running_sum(mine, stored);
    return __syncthreads_or(is_broken) || stored > in.size ? -1 : (i64) add_up(page.present, ends, size_of);
}

// Points `in` at plain values of a fixed width.
static __device__ bool make_plain(u8* arena, Bytes& in, const Page& page, const Leaf& leaf) {
    u32 values = page.present, width = leaf.stored_width;
    u8* plain = arena + page.plain;
    if (page.encoding == PLAIN || page.encoding == DICTIONARY) return (u64) values * width <= in.size;
    if (page.encoding == SPLIT) {
        if ((u64) values * width != in.size) return false;
        for (u32 byte = ME; byte < in.size; byte += THREADS) plain[byte] = in.start[byte % width * values + byte / width];
    } else if (page.encoding == DELTAS) {
        if (!decode_deltas(in, values, plain, width)) return false;
    } else {
        if (read_lengths(arena, in, page, leaf) < 0) return false;
        if (page.encoding == LENGTHS) return true;
        join_prefixes(in.start, values, (const u32*) (arena + page.numbers), (const u32*) (arena + page.ends), plain);
    }
    in = {plain, values * width};
    return true;
}

// Returns the bytes of the page's text, or -1.
static __device__ i64 measure_page(u8* arena, Bytes& in, const Page& page, const Leaf& leaf) {
    if (page.present == 0 || page.encoding == INDEXES || leaf.conversion == BOOLEAN) return 0;
    u32* ends = (u32*) (arena + page.ends);
    if (leaf.stored_width > 0) {
        if (!make_plain(arena, in, page, leaf)) return -1;
        if (leaf.width > 0) return 0;
        __syncthreads();
        for (u32 i = ME; i < page.present; i += THREADS) ends[i] = (i + 1) * leaf.stored_width;
        return (i64) page.present * leaf.stored_width;
    }
    if (page.encoding == LENGTHS || page.encoding == PREFIXED) return read_lengths(arena, in, page, leaf);
    return find_ends(in, page.present, ends) ? (i64) ends[page.present - 1] : -1;
}

static __device__ void add_text(u8* arena, Leaf& leaf, u64 bytes) {
    if (ME > 0) return;
    counts_of(arena, leaf, leaf.depth)[blockIdx.x - leaf.first_page] = bytes;
    // More than a column can hold must not wrap around to less.
    if (bytes > 0) atomicAdd(&leaf.text_bytes, min(bytes, 1ULL << 32));
}

KERNEL measure_values(u8* arena, u64* faults, Leaf* leaves, const Node*, Page* pages) {
    Page& page = pages[blockIdx.x];
    Leaf& leaf = leaves[page.leaf];
    Bytes in = sections(arena, page, leaf).values;
    i64 bytes = measure_page(arena, in, page, leaf);
    require(faults, bytes >= 0);
    page.values = in.start;
    page.values_size = in.size;
    add_text(arena, leaf, page.encoding == DICTIONARY || bytes < 0 ? 0 : bytes);
}

// It comes after the dictionaries are measured.
KERNEL measure_dictionary_text(u8* arena, u64* faults, Leaf* leaves, const Node*, const Page* pages) {
    const Page& page = pages[blockIdx.x];
    Leaf& leaf = leaves[page.leaf];
    if (leaf.width > 0 || page.encoding != INDEXES || page.present == 0) return;
    const Page& dictionary = pages[page.dictionary];
    const u32* ends = (const u32*) (arena + dictionary.ends);
    u32* numbers = (u32*) (arena + page.numbers);
    if (!for_indexes({page.values, page.values_size}, page.present, dictionary.entries, [=](u32 i, u32 number) { numbers[i] = number; })) {
        return require(faults, false);
    }
    auto size_of = [=](u32 i) { return (u64) (ends[numbers[i]] - start_of(ends, numbers[i])); };
    add_text(arena, leaf, add_up(page.present, (u32*) (arena + page.ends), size_of));
}

// Where a page's fixed-width values go. Its calls are for any one thread.
struct Target {
    u8* data;
    // Null if the values fill the slots from the first on.
    const u32* slots;
    u32 first_slot, stored_width, width, conversion;

    __device__ void put(u32 index, i64 low, i64 high) const {
        u64 slot = slots ? slots[index] : first_slot + index;
        if (width == 8) {
            ((i64*) data)[slot] = low;
        } else if (width == 4) {
            ((int*) data)[slot] = low;
        } else if (width == 2) {
            ((short*) data)[slot] = low;
        } else if (width == 1) {
            data[slot] = low;
        } else {
            ((i64*) data)[2 * slot] = low;
            ((i64*) data)[2 * slot + 1] = high;
        }
    }

    // Converts one of some plain values. Returns false for a decimal that does not fit.
    __device__ bool store(u32 index, const u8* values, u32 number) const {
        const u8* stored = values + (u64) number * stored_width;
        i64 low = load8(stored), high;
        if (conversion == BIG_ENDIAN_DECIMAL) {
            high = low = (signed char) stored[0] >> 7;
            for (u32 i = 0; i < stored_width; i++) {
                high = (u64) high << 8 | (u64) low >> 56;
                low = (u64) low << 8 | stored[i];
            }
        } else {
            // INT96 is the nanoseconds of a Julian day.
            if (conversion == INT96) low = (u64) ((int) load8(stored + 8) - 2440588LL) * 86400000000ULL + low / 1000;
            low = stored_width == 4 ? (int) low : low;
            high = low >> 63;
        }
        put(index, low, high);
        return conversion == INTEGER || width == 16 || (high == low >> 63 && (width == 8 || low == (int) low));
    }
};

static __device__ bool write_booleans(Bytes in, const Page& page, Target target) {
    if (page.encoding == RUNS) return for_values(take_sized(in), 1, page.present, 2, [=](u32 i, u32 value) { target.put(i, value, 0); });
    if (page.present > 8ULL * in.size) return false;
    for (u32 i = ME, values = page.present; i < values; i += THREADS) target.put(i, in.start[i / 8] >> i % 8 & 1, 0);
    return true;
}

// Each thread returns whether its own values were well formed.
static __device__ bool write_fixed(const Page* pages, const Leaf& leaf) {
    const Page& page = pages[blockIdx.x];
    Bytes in = {page.values, page.values_size};
    const u32* slots = is_simple(page, leaf) ? nullptr : slots_of_values(page, leaf);
    Target target = {leaf.data, slots, page.first_slot, leaf.stored_width, leaf.width, leaf.conversion};
    if (leaf.conversion == BOOLEAN) return write_booleans(in, page, target);
    bool fits = true;
    if (page.encoding == INDEXES) {
        const u8* entries = pages[page.dictionary].values;
        auto store = [&](u32 i, u32 number) { fits &= target.store(i, entries, number); };
        return for_indexes(in, page.present, pages[page.dictionary].entries, store) && fits;
    }
    if (!slots && leaf.width == leaf.stored_width && leaf.conversion != BIG_ENDIAN_DECIMAL) {
        copy(leaf.data + (u64) page.first_slot * leaf.width, in.start, page.present * leaf.width);
    } else {
        for (u32 i = ME, values = page.present; i < values; i += THREADS) fits &= target.store(i, in.start, i);
    }
    return fits;
}

static __device__ void write_text(const u8* arena, const Page* pages, const Leaf& leaf) {
    const Page& page = pages[blockIdx.x];
    const u32 *ends = (const u32*) (arena + page.ends), *numbers = (const u32*) (arena + page.numbers);
    u8* out = leaf.data + page.first_byte;
    bool is_indexes = page.encoding == INDEXES;
    if (!is_indexes && (leaf.stored_width > 0 || page.encoding == LENGTHS)) return copy(out, page.values, ends[page.present - 1]);
    if (page.encoding == PREFIXED) return join_prefixes(page.values, page.present, numbers, ends, out);
    const Page& source = is_indexes ? pages[page.dictionary] : page;
    const u32* source_ends = (const u32*) (arena + source.ends);
    u32 size_bytes = leaf.stored_width > 0 ? 0 : 4;
    gather_text(source.values, page.present, ends, out, [=](u32 i) {
        u32 number = is_indexes ? numbers[i] : i;
        return start_of(source_ends, number) + size_bytes * (number + 1);
    });
}

KERNEL write_values(const u8* arena, u64* faults, const Leaf* leaves, const Node*, const Page* pages) {
    const Page& page = pages[blockIdx.x];
    const Leaf& leaf = leaves[page.leaf];
    if (page.encoding == DICTIONARY || page.present == 0) return;
    if (leaf.width > 0) require(faults, write_fixed(pages, leaf)); else write_text(arena, pages, leaf);
}
