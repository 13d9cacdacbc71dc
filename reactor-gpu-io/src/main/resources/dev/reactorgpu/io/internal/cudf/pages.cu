// What the stages of decoding Parquet pages share. PageTable lays out these structures, whose places count from the start
// of one arena. Unless a comment says otherwise, a kernel has a block for each page.
constexpr u32 STORED = 0, SNAPPY = 1, ZSTD = 2, CHECKED_ZSTD = 3;
constexpr u32 PLAIN = 0, DICTIONARY = 1, INDEXES = 2, RUNS = 3, DELTAS = 4, LENGTHS = 5, PREFIXED = 6, SPLIT = 7;
constexpr u32 INTEGER = 0, DECIMAL = 1, BIG_ENDIAN_DECIMAL = 2, INT96 = 3, BOOLEAN = 4;

// A column of values, in all row groups of the batch.
struct Leaf {
    // The host sets these once the pages are measured. The scratch is for pages that are not simple.
    u8* data;
    u8* level_scratch;
    u64 text_bytes;
    // For each of its nodes and then for text, a row with the count of each page.
    u64 counts;
    // The nodes go from the outermost column down to the leaf itself.
    u32 first_node, depth, first_page, pages;
    // A stored width of 0 means that values vary in length. A width of 0 means that the output has offsets.
    u32 stored_width, width, conversion, definition, repetition, entries;
};

// A list, a struct or a leaf. It has a slot for each entry that does not repeat below it and is inside its nearest list.
struct Node {
    // The host sets these for the one leaf that builds the node, and only if it needs them.
    u32* validity;
    int* offsets;
    u64 slots, nulls;
    u32 definition, repetition, inside_from, is_list;
};

struct Page {
    // The body as it is stored and once decompressed, which are one place if it is not compressed, and the levels that a
    // page of version 2 has before it.
    u64 stored, body, levels;
    // Scratch. Text has a word for each value in the first two: the bytes up to its end, and its number in the
    // dictionary or the length of its prefix. Fixed-width values of other encodings are made plain in the third.
    u64 ends, numbers, plain;
    u32 leaf, codec, stored_size, body_size, first_block, blocks;
    // Negative for a page of version 1.
    int repetition_size, definition_size;
    u32 encoding, dictionary, entries, first_entry;
    // The first row of the row group, if this is the first data page of its chunk. Otherwise -1.
    int first_row;
    // Measuring finds these: the entries that are not null, and their bytes.
    u32 present;
    const u8* values;
    u32 values_size;
    // Writing the levels finds where the page's slots and text begin in the leaf.
    u32 first_slot, first_byte;
    u32 last_definition;
};

// For any one thread. After a fault the kernels stay within their buffers, and the host decodes the batch again.
static __device__ void require(u64* faults, bool holds) {
    if (!holds) *faults = 1;
}

// Takes bytes that follow their size. They are empty if it is too large.
static __device__ Bytes take_sized(Bytes& rest) {
    u32 size = load8(rest.start);
    if (rest.size < 4 || size > rest.size - 4) return {rest.start, 0};
    Bytes taken = {rest.start + 4, size};
    rest = rest.after(4 + size);
    return taken;
}

struct Sections {
    Bytes repetitions, definitions, values;
};

static __device__ Sections sections(const u8* arena, const Page& page, const Leaf& leaf) {
    Sections found = {{}, {}, {arena + page.body, page.body_size}};
    if (page.definition_size >= 0) {
        found.repetitions = {arena + page.levels, (u32) page.repetition_size};
        found.definitions = {arena + page.levels + page.repetition_size, (u32) page.definition_size};
    } else if (page.encoding != DICTIONARY) {
        if (leaf.repetition > 0) found.repetitions = take_sized(found.values);
        if (leaf.definition > 0) found.definitions = take_sized(found.values);
    }
    return found;
}

// The values of a simple page fill neighbouring slots, and its levels can be used run by run.
static __device__ bool is_simple(const Page& page, const Leaf& leaf) { return page.present == page.entries && leaf.repetition <= 1; }

// For a page that is not simple, the slot of each value. The levels follow those of all pages, with a byte for each.
static __device__ u32* slots_of_values(const Page& page, const Leaf& leaf) { return (u32*) leaf.level_scratch + page.first_entry; }

static __device__ u32* counts_of(u8* arena, const Leaf& leaf, u32 row) { return (u32*) (arena + leaf.counts) + (u64) row * leaf.pages; }
