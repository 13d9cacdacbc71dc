// Finds the cells of JSON lines, one level of nesting at a time, with a thread for each object or array of that level.
constexpr int STRETCH = 128;

// Keys are compared in pairs, so larger maps are left to the host.
constexpr int MOST_MAP_KEYS = 1024;

// A key that an object may have. Its name lies `start` bytes after the first key. A column of -1 is not read.
struct Key {
    int start, size, column, sorts;
};

// Visits the lines that are not blank and follow a line feed in this thread's stretch. The text begins with a line feed, and
// line feeds fill its last stretch.
template <class Visit>
static __device__ void each_line(u8* text, i64 size, Visit visit) {
    for (i64 at = thread_index() * STRETCH; at < min(size, (thread_index() + 1) * STRETCH); at += 8) {
        u64 other = *(const u64*) (text + at) ^ '\n' * EACH_BYTE;
        for (u64 feeds = ~(((other & ~TOP_BITS) + ~TOP_BITS) | other) & TOP_BITS; feeds; feeds &= feeds - 1) {
            Reader line{text + at + first_marked(feeds) + 1};
            if (line.peek() != '\n') visit((int) (line.at - text));
        }
    }
}

KERNEL count_lines(u8* text, i64 size, int* counts) {
    int count = 0;
    each_line(text, size, [&](int) { count++; });
    if (thread_index() * STRETCH < size) counts[thread_index()] = count;
}

KERNEL find_lines(u8* text, i64 size, const int* offsets, Span* lines) {
    int count = 0;
    each_line(text, size, [&](int start) { lines[offsets[thread_index()] + count++] = {start, 0}; });
}

static __device__ bool same(const u8* a, const u8* b, int size) {
    for (int i = 0; i < size; i += 8) {
        if ((load8(a + i) ^ load8(b + i)) << 8 * max(0, i + 8 - size)) return false;
    }
    return true;
}

// Looks from `next` on, since most lines have their keys in one order.
static __device__ int find_key(const Key* keys, int count, int next, const u8* name, int size) {
    for (int tried = 0; tried < count; tried++, next++) {
        if (next == count) next = 0;
        if (keys[next].size == size && same((const u8*) keys + keys[next].start, name, size)) return next;
    }
    return -1;
}

struct Objects {
    i64 count, key_count, skips_unknown_keys, are_lines, levels;
};

static __device__ bool split_object(u8* text, Reader& reader, const Key* keys, Span* cells, const Objects& objects) {
    if (!reader.take('{')) return false;
    if (reader.take('}')) return true;
    int last = -1;
    do {
        Span name;
        if (!reader.take_key(text, name)) return false;
        int found = find_key(keys, objects.key_count, last + 1, text + name.start, name.size);
        if (found < 0 && !objects.skips_unknown_keys) return false;
        if (found >= 0) last = found;
        if (found < 0 || keys[found].column < 0) {
            if (!reader.take_value(objects.levels)) return false;
            continue;
        }
        Span cell, &place = cells[keys[found].column * objects.count];
        bool is_duplicate = place.start >= 0;
        if (is_duplicate || !reader.take_cell(text, keys[found].sorts, objects.levels, cell)) return false;
        place = cell;
    } while (reader.take(','));
    return reader.take('}');
}

// The cells lie column after column, and have all their bits set.
KERNEL split_objects(u8* text, const Span* spans, const Key* keys, Span* cells, u64* refused, Objects objects) {
    i64 row = thread_index();
    if (row >= objects.count || spans[row].size < 0) return;
    Reader reader{text + spans[row].start};
    if (!split_object(text, reader, keys, cells + row, objects) || (objects.are_lines && reader.peek() != '\n')) *refused = 1;
}

// The elements of arrays, or the entries of objects. They were checked with the level above.
KERNEL count_elements(u8* text, const Span* spans, i64 count, i64 levels, int* sizes) {
    i64 row = thread_index();
    if (row >= count) return;
    int size = 0;
    if (spans[row].size >= 0) {
        Reader reader{text + spans[row].start + 1};
        if (reader.peek() != ']' && reader.peek() != '}') {
            do {
                reader.take_value(levels);
                if (reader.take(':')) reader.take_value(levels);
                size++;
            } while (reader.take(','));
        }
    }
    sizes[row] = size;
}

// Only maps have keys. Each cell is written even after a refusal, since the next level reads it.
KERNEL split_elements(u8* text, const Span* spans, i64 count, i64 levels, const int* offsets, i64 sorts, Span* keys, Span* cells, u64* refused) {
    i64 row = thread_index();
    if (row >= count) return;
    Reader reader{text + spans[row].start + 1};
    int first = offsets[row], end = offsets[row + 1];
    bool fits = !keys || end - first <= MOST_MAP_KEYS;
    for (int i = first; i < end; i++) {
        if (keys) {
            reader.take_key(text, keys[i]);
            for (int j = first; fits && j < i; j++) {
                fits = keys[j].size != keys[i].size || !same(text + keys[j].start, text + keys[i].start, keys[i].size);
            }
        }
        Span cell;
        fits &= reader.take_cell(text, sorts, levels, cell);
        cells[i] = fits ? cell : Span{0, -1};
        reader.take(',');
    }
    if (!fits) *refused = 1;
}
