// A hash table over distinct keys, with the rows of each key in one run. Unlike cuDF's, it lies in ordinary columns,
// repeated keys do not slow it down, and any range of a join's pairs can be made on its own. It comes after hashing.cu.

struct Key {
    const u8* data;
    const u32* validity;
    const int* offsets;
    i64 width;

    __device__ bool is_null(int row) const { return validity && !(validity[row >> 5] >> (row & 31) & 1); }

    // The value, or the low half of one of 16 bytes.
    __device__ u64 word(i64 row) const {
        if (width == 4) return ((const u32*) data)[row];
        if (width >= 8) return ((const u64*) data)[row * (width / 8)];
        return width == 2 ? ((const unsigned short*) data)[row] : data[row];
    }

    __device__ u64 high(i64 row) const { return width == 16 ? ((const u64*) data)[2 * row + 1] : 0; }
};

static __device__ i64 bucket(const Key* keys, int count, int row, i64 buckets, u64 seed) {
    u64 hash = seed;
    for (const Key* key = keys; key < keys + count; key++) {
        hash = key->is_null(row) ? hash_null(hash)
               : key->width > 0  ? hash_words(hash, key->word(row), key->high(row))
                                 : hash_bytes(hash, key->data + key->offsets[row], key->offsets[row + 1] - key->offsets[row]);
    }
    return bucket_of(hash, buckets);
}

static __device__ i64 first_slot(const Key* keys, int count, int row, i64 slots) { return bucket(keys, count, row, slots, SLOT_SEED); }

static __device__ bool has_null(const Key* keys, int count, int row) {
    for (int i = 0; i < count; i++) {
        if (keys[i].is_null(row)) return true;
    }
    return false;
}

static __device__ bool same(const Key* a, int row, const Key* b, int other, int count) {
    for (const Key* end = a + count; a < end; a++, b++) {
        if (a->is_null(row) || b->is_null(other)) {
            if (a->is_null(row) != b->is_null(other)) return false;
        } else if (a->width > 0) {
            if (a->word(row) != b->word(other) || a->high(row) != b->high(other)) return false;
        } else {
            int from = a->offsets[row], size = a->offsets[row + 1] - from, other_from = b->offsets[other];
            if (size != b->offsets[other + 1] - other_from || !same_words(a->data + from, b->data + other_from, size)) return false;
        }
    }
    return true;
}

// The rows of each key, while they are counted. The row that takes a key's slot stands for the key.
struct Runs {
    int* sizes;
    int* firsts;
    int* ranks;
    int* longest;

    __device__ void add(int row, int first) const {
        int rank = atomicAdd(sizes + first, 1);
        firsts[row] = first;
        ranks[row] = rank;
        if (rank > 0 && rank >= *(volatile int*) longest) atomicMax(longest, rank + 1);
    }
};

// A slot holds a row number plus one. A row whose key matches nothing takes none, and is a run of its own.
KERNEL enter(const Key* keys, i64 count, i64 rows, i64 nulls_match, int* slots, Runs runs) {
    THREAD(row, rows);
    if (!nulls_match && has_null(keys, count, row)) return runs.add(row, row);
    int first;
    for (i64 slot = first_slot(keys, count, row, 2 * rows);; slot = slot + 1 == 2 * rows ? 0 : slot + 1) {
        int seen = slots[slot] ? slots[slot] : atomicCAS(slots + slot, 0, (int) row + 1);
        first = seen == 0 ? row : seen - 1;
        if (seen == 0 || same(keys, row, keys, first, count)) break;
    }
    runs.add(row, first);
}

KERNEL place(i64 rows, const int* ends, const int* firsts, const int* ranks, int* order) {
    THREAD(row, rows);
    order[ends[firsts[row]] - 1 - ranks[row]] = row;
}

// The probe's keys follow the indexed ones.
KERNEL find(const Key* keys, i64 count, i64 rows, const int* slots, i64 size, i64 nulls_match, int* found) {
    THREAD(row, rows);
    const Key* probe = keys + count;
    if (!nulls_match && has_null(probe, count, row)) {
        found[row] = -1;
        return;
    }
    i64 slot = first_slot(probe, count, row, size);
    while (slots[slot] && !same(probe, row, keys, slots[slot] - 1, count)) slot = slot + 1 == size ? 0 : slot + 1;
    found[row] = slots[slot] - 1;
}

KERNEL count_pairs(i64 rows, const int* found, const int* ends, i64* counts) {
    THREAD(row, rows);
    int first = found[row];
    counts[row] = first < 0 ? 0 : ends[first] - (first == 0 ? 0 : ends[first - 1]);
}

KERNEL pairs(i64 from, i64 count, i64 rows, const i64* totals, const int* found, const int* ends, const int* order,
             int* probe_rows, int* indexed_rows) {
    THREAD(pair, count);
    int low = 0;
    for (int high = rows; low < high;) {
        int middle = low + (high - low) / 2;
        if (totals[middle] > from + pair) high = middle; else low = middle + 1;
    }
    probe_rows[pair] = low;
    indexed_rows[pair] = order[ends[found[low]] - (totals[low] - (from + pair))];
}

KERNEL mark(i64 count, const int* rows, u8* flags) {
    THREAD(i, count);
    if (rows[i] >= 0) flags[rows[i]] = 1;
}

KERNEL hash_partition(const Key* keys, i64 count, i64 rows, i64 buckets, i64 seed, int* result) {
    THREAD(row, rows);
    result[row] = bucket(keys, count, row, buckets, seed);
}
