// Decodes Parquet pages, with a block for each. The kernels run in the order of this file. PageTable lays out the two
// structures, whose places count from the start of one arena.
constexpr i64 PLAIN = -1, DICTIONARY = -2;
constexpr u64 HAS_NULLS = 1, MALFORMED = 2;

struct Column {
    u8* data;
    int* offsets;
    // The bytes of text, or the rows of a list.
    u64 total;
    u64 faults;
    // The widths are 0 for text.
    i64 stored_width, width, big_endian, definition, is_list, rows, values, first_page;
};

struct Page {
    i64 column;
    // The body as it is stored, and as it is once decompressed. Both are one place if it is not compressed.
    i64 stored, stored_size, body, body_size;
    // A page of version 2 has its levels before the stored body. Otherwise these sizes are negative.
    i64 repetition_size, definition_size;
    i64 values, first_value;
    // The first row of the row group, if this is the first data page of its chunk. Otherwise -1.
    i64 first_row;
    // The page that its values are numbers in, or PLAIN, or DICTIONARY if it is one itself.
    i64 dictionary;
    // For text, a word for each value: its number in the dictionary, or else the bytes of text up to its end.
    i64 numbers;
    // Its share of the column's total.
    u64 total;
};

struct Sections {
    Bytes repetitions, definitions, values;
};

// Takes levels that follow their size. They are empty if it is too large.
static __device__ Bytes take_levels(Bytes& rest) {
    u32 size = load8(rest.start);
    if (rest.size < 4 || size > rest.size - 4) return {rest.start, 0};
    Bytes levels = {rest.start + 4, size};
    rest = {levels.start + size, rest.size - 4 - size};
    return levels;
}

static __device__ Sections sections(const u8* arena, const Page& page, const Column& column) {
    Sections found = {{}, {}, {arena + page.body, (u32) page.body_size}};
    if (page.definition_size >= 0) {
        found.definitions = {arena + page.stored - page.definition_size, (u32) page.definition_size};
        found.repetitions = {found.definitions.start - page.repetition_size, (u32) page.repetition_size};
    } else if (page.dictionary != DICTIONARY) {
        if (column.is_list) found.repetitions = take_levels(found.values);
        if (column.definition > 0) found.definitions = take_levels(found.values);
    }
    return found;
}

static __device__ void report(Column& column, u64 faults) {
    if (faults && ME == 0) atomicOr(&column.faults, faults);
}

// Other blocks may report meanwhile, so the threads must agree on what they saw.
static __device__ bool is_given_up(const Column& column) { return __syncthreads_or(column.faults != 0); }

// For any one thread.
static __device__ void add_total(Page& page, Column& column, u64 amount) {
    atomicAdd(&page.total, amount);
    atomicAdd(&column.total, amount);
}

static __device__ u32 total_before(const Page* pages, const Column& column, u32 page) {
    u32 mine = 0, total;
    for (u32 earlier = column.first_page + ME; earlier < page; earlier += THREADS) mine += pages[earlier].total;
    running_sum(mine, total);
    return total;
}

KERNEL decompress_pages(u8* arena, Column* columns, const Page* pages) {
    const Page& page = pages[blockIdx.x];
    if (page.stored != page.body && !unsnap({arena + page.stored, (u32) page.stored_size}, arena + page.body, page.body_size)) {
        report(columns[page.column], MALFORMED);
    }
}

static __device__ u64 check_definitions(Bytes levels, u32 values, u32 defined) {
    bool has_nulls = false;
    bool whole = for_runs(levels, 32 - __clz(defined), values, [&](const Runs& runs) {
        for (u32 run = WARP; run < runs.count; run += WARPS) {
            u32 end = runs.packed[run] ? runs.ends[run] : runs.start(run) + 1;
            for (u32 i = runs.start(run) + LANE; i < end; i += 32) has_nulls |= runs.value(run, i) != defined;
        }
    });
    return !whole ? MALFORMED : __syncthreads_or(has_nulls) ? HAS_NULLS : 0;
}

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

KERNEL measure_pages(u8* arena, Column* columns, Page* pages) {
    Page& page = pages[blockIdx.x];
    Column& column = columns[page.column];
    if (is_given_up(column)) return;
    Sections in = sections(arena, page, column);
    bool has_data = page.dictionary != DICTIONARY;
    if (has_data && column.definition > 0) {
        u64 faults = check_definitions(in.definitions, page.values, column.definition);
        if (faults) return report(column, faults);
    }
    if (has_data && column.is_list) {
        int rows = rows_in_page(in.repetitions, page.values, nullptr, 0);
        if (rows < 0) return report(column, MALFORMED);
        if (ME == 0) add_total(page, column, rows);
    } else if (column.width == 0 && page.dictionary < 0) {
        u32* ends = (u32*) (arena + page.numbers);
        if (!find_ends(in.values, page.values, ends)) return report(column, MALFORMED);
        if (ME == 0 && has_data) add_total(page, column, ends[page.values - 1]);
    }
}

static __device__ bool write_list_offsets(Bytes levels, const Page* pages, const Column& column) {
    const Page& page = pages[blockIdx.x];
    if (column.total != column.rows) return false;
    u32 row = total_before(pages, column, blockIdx.x);
    rows_in_page(levels, page.values, column.offsets + row, page.first_value);
    if (ME == 0) column.offsets[column.rows] = column.values;
    __syncthreads();
    return page.first_row < 0 || (page.first_row == row && page.total > 0 && column.offsets[row] == page.first_value);
}

// Where a page's values go.
struct Target {
    u8* data;
    u32 stored_width, width;
    bool big_endian;

    // For any one thread. A wider target keeps the sign.
    __device__ void store(u32 index, const u8* values, u32 number) const {
        const u8* stored = values + (u64) number * stored_width;
        i64 low = load8(stored), high;
        if (big_endian) {
            high = low = (signed char) stored[0] >> 7;
            for (u32 i = 0; i < stored_width; i++) {
                high = (u64) high << 8 | (u64) low >> 56;
                low = (u64) low << 8 | stored[i];
            }
        } else {
            low = stored_width == 4 ? (int) low : low;
            high = low >> 63;
        }
        if (width == 8) {
            ((i64*) data)[index] = low;
        } else if (width == 4) {
            ((int*) data)[index] = low;
        } else if (width == 2) {
            ((short*) data)[index] = low;
        } else if (width == 1) {
            data[index] = low;
        } else {
            ((i64*) data)[2ULL * index] = low;
            ((i64*) data)[2ULL * index + 1] = high;
        }
    }
};

static __device__ bool write_values(const u8* arena, Bytes in, const Page* pages, const Column& column) {
    const Page& page = pages[blockIdx.x];
    u32 values = page.values;
    Target target = {
            column.data + page.first_value * column.width, (u32) column.stored_width, (u32) column.width, column.big_endian != 0};
    if (page.dictionary != PLAIN) {
        const u8* entries = arena + pages[page.dictionary].body;
        return for_indexes(in, values, pages[page.dictionary].values, [=](u32 i, u32 number) { target.store(i, entries, number); });
    }
    if (page.values * column.stored_width > in.size) return false;
    if (target.width == target.stored_width && !target.big_endian) {
        copy(target.data, in.start, values * target.width);
    } else {
        for (u32 i = ME; i < values; i += THREADS) target.store(i, in.start, i);
    }
    return true;
}

static __device__ bool look_up_text(u8* arena, Bytes in, Page* pages, Column& column) {
    Page& page = pages[blockIdx.x];
    const u32* ends = (u32*) (arena + pages[page.dictionary].numbers);
    u32* numbers = (u32*) (arena + page.numbers);
    u64 bytes = 0;
    bool whole = for_indexes(in, page.values, pages[page.dictionary].values, [&](u32 i, u32 number) {
        numbers[i] = number;
        bytes += ends[number] - start_of(ends, number);
    });
    for (u32 distance = 16; distance > 0; distance /= 2) bytes += __shfl_xor_sync(ALL_LANES, bytes, distance);
    if (LANE == 0) add_total(page, column, bytes);
    return whole;
}

KERNEL decode_pages(u8* arena, Column* columns, Page* pages) {
    const Page& page = pages[blockIdx.x];
    Column& column = columns[page.column];
    if (page.dictionary == DICTIONARY || is_given_up(column)) return;
    Sections in = sections(arena, page, column);
    bool whole = column.width == 0
            ? page.dictionary == PLAIN || look_up_text(arena, in.values, pages, column)
            : write_values(arena, in.values, pages, column) && (!column.is_list || write_list_offsets(in.repetitions, pages, column));
    report(column, whole ? 0 : MALFORMED);
}

// For one column's pages, once its total is known and has been allocated.
KERNEL copy_text(const u8* arena, const Column* columns, const Page* pages, i64 first_page, u8* data) {
    __shared__ u32 tile_ends[THREADS], shifts[THREADS];
    const Page& page = pages[first_page + blockIdx.x];
    const Column& column = columns[page.column];
    if (page.dictionary == DICTIONARY) return;
    const Page& source = page.dictionary == PLAIN ? page : pages[page.dictionary];
    const u8* text = sections(arena, source, column).values.start;
    const u32* ends = (const u32*) (arena + source.numbers);
    const u32* numbers = page.dictionary == PLAIN ? nullptr : (const u32*) (arena + page.numbers);
    int* offsets = column.offsets + page.first_value;
    u32 values = page.values, done = total_before(pages, column, first_page + blockIdx.x), total;
    if (ME == 0 && page.first_value == 0) offsets[0] = 0;
    for (u32 first = 0; first < values; first += THREADS, done += total) {
        u32 i = first + ME, number = 0, start = 0, size = 0;
        if (i < values) {
            number = numbers ? numbers[i] : i;
            start = start_of(ends, number);
            size = ends[number] - start;
        }
        u32 end = running_sum(size, total);
        tile_ends[ME] = end;
        shifts[ME] = start + 4 * (number + 1) - (end - size);
        if (i < values) offsets[i + 1] = done + end;
        __syncthreads();
        for (u32 byte = ME; byte < total; byte += THREADS) data[done + byte] = text[shifts[holder(tile_ends, byte)] + byte];
    }
}
