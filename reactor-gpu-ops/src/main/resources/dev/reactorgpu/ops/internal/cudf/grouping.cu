// What the generated kernels of a pipeline need for keys and groups, after values.cu, hashing.cu and pipeline.cu.

template <class T> HELPER bool same_key(T a, T b) { return compare(a, b) == 0; }
HELPER bool same_key(Text a, Text b) { return a.size == b.size && same_words(a.bytes, b.bytes, a.size); }

// A group's record is one word that names a row of the group, a word of flags, and the states. All begin as zeros, which every state takes
// for "no value". A flag is set only by a value that could leave its state at zero, so a state has a value if it or its flag is not zero.
HELPER void merge_flags(u64* target, u64 flags) {
    if (flags && (*(volatile u64*) target & flags) != flags) atomicOr(target, flags);
}

HELPER void merge_sum(u64* target, u64 value) {
    if (value) atomicAdd(target, value);
}

HELPER void merge_wide_sum(u64* low, u64* high, u64 value, u64 high_value) {
    merge_sum(high, high_value + (value && atomicAdd(low, value) + value < value));
}

HELPER void merge_float_sum(u64* target, u64 bits) {
    if (bits) atomicAdd((double*) target, __longlong_as_double(bits));
}

// A minimum is kept as the maximum of the inverted values.
HELPER void merge_maximum(u64* target, u64 value) {
    if (value > *target) atomicMax(target, value);
}

struct GroupTable {
    u64* records;
    i64 slots;
    // Whether a key's value gives its slot. Otherwise the first word of a record also has half of the key's hash.
    i64 direct;
    // If it is not zero, the kernel gives up soon after it has counted more groups than this.
    i64 most_groups;
    u64* groups;
    // How many copies a block keeps of each group, so that the lanes of a warp do not wait for each other. A power of two, at most 32.
    i64 copies;
};

// A block's way into the table. The first groups that it meets are summed up in shared memory, which catches all of a few groups and the
// frequent ones among many. WORDS counts the flags and the states. Every thread of the block must make one, and call flush.
template <int WORDS, int ENTRIES> struct BlockGroups {
    static constexpr int TRIES = 4, HINTS = 2048;

    struct Shared {
        u64 states[WORDS * ENTRIES];
        int slots[ENTRIES];
        bool taken[HINTS];
    };

    const GroupTable& table;
    Shared& shared;
    int last_bucket;
    bool gave_up = false;

    __device__ __forceinline__ BlockGroups(const GroupTable& table, Shared& shared)
        : table(table), shared(shared), last_bucket(ENTRIES / (int) table.copies - 1) {
        for (int i = threadIdx.x; i < sizeof(Shared) / 4; i += 256) ((int*) &shared)[i] = 0;
        __syncthreads();
    }

    __device__ __forceinline__ u64* record(int slot) const { return table.records + (i64) slot * (1 + WORDS); }

    __device__ __forceinline__ bool is_full() {
        return gave_up = table.most_groups && *(volatile u64*) table.groups > table.most_groups;
    }

    // Gives the key's slot, or -1 after giving up. `same` says whether another row has this one's key.
    template <class Same> __device__ __forceinline__ int find(u64 hash, i64 row, Same same) {
        u64 own = mix(hash) << 32 | (row + 1);
        for (int slot = bucket_of(hash, table.slots), tried = 1;; slot = slot + 1 == table.slots ? 0 : slot + 1, tried++) {
            // A cached read of a word that is still zero could stay stale, and send every later row to the same address in L2.
            u64 seen = shared.taken[slot % HINTS] ? *record(slot) : 0;
            if (!seen) {
                if (table.most_groups) {
                    seen = *(volatile u64*) record(slot);
                    if (!seen && is_full()) return -1;
                }
                if (!seen) seen = atomicCAS(record(slot), 0ULL, own);
                if (!seen) {
                    if (table.most_groups) atomicAdd(table.groups, 1ULL);
                    return slot;
                }
                shared.taken[slot % HINTS] = true;
            }
            if (seen >> 32 == own >> 32 && same((i64) (u32) seen - 1)) return slot;
            if (tried % 16 == 0 && is_full()) return -1;
        }
    }

    // `merge` takes the flags of a record, the distance between its words, and the flags and states to add.
    template <class Merge> __device__ __forceinline__ void add(int slot, i64 row, const u64* state, Merge merge) {
        for (int tried = 0; tried < TRIES; tried++) {
            int bucket = (slot + tried) & last_bucket, seen = ((volatile int*) shared.slots)[bucket];
            if (!seen) {
                seen = atomicCAS(shared.slots + bucket, 0, slot + 1);
                if (!seen && table.direct) *record(slot) = row + 1;
            }
            if (!seen || seen == slot + 1) {
                return merge(shared.states + bucket * (int) table.copies + (threadIdx.x & ((int) table.copies - 1)), ENTRIES, state);
            }
        }
        if (table.direct) *record(slot) = row + 1;
        merge(record(slot) + 1, 1, state);
    }

    template <class Merge> __device__ __forceinline__ void flush(Merge merge) {
        int copies = table.copies;
        for (int distance = copies / 2;; distance /= 2) {
            __syncthreads();
            for (int entry = threadIdx.x; entry < ENTRIES; entry += 256) {
                int copy = entry & (copies - 1), slot = shared.slots[entry / copies] - 1;
                if (slot < 0 || copy < distance || copy >= max(1, 2 * distance)) continue;
                u64 state[WORDS];
                for (int word = 0; word < WORDS; word++) state[word] = shared.states[word * ENTRIES + entry];
                if (distance > 0) merge(shared.states + entry - distance, ENTRIES, state); else merge(record(slot) + 1, 1, state);
            }
            if (distance == 0) return;
        }
    }
};
