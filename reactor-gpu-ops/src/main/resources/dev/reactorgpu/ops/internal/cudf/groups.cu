// Reduces rows that have few different keys, after index.cu. Each warp combines its rows by group, and each block its warps in shared
// memory, so that a frequent key costs few atomic operations on global memory.
#define MOST_GROUPS 4096
#define SLOTS (4 * MOST_GROUPS)

enum Reducer { COUNT, SUM, MIN, MAX };
enum Number { SIGNED, UNSIGNED, FLOAT };

// It starts as zeros.
struct Groups {
    i64 count;
    int first_rows[MOST_GROUPS];
    int slots[SLOTS];
    unsigned short group_of_slot[SLOTS];
};

// One group's state starts as zeros too, so a minimum and a maximum are both kept as the greatest of unsigned numbers.
struct State {
    u64 value;
    u64 seen;
};

// The operand has the result's width, which for a count is not its own.
struct Reduction {
    Key operand;
    i64 reducer;
    i64 number;
    u8* result;
    u32* validity;

    __device__ bool is_extreme() const { return reducer == MIN || reducer == MAX; }

    // Its own inverse.
    __device__ u64 ordered(u64 value) const {
        return is_extreme() ? (reducer == MIN ? ~value : value) ^ (number == SIGNED ? 1ULL << 63 : 0) : value;
    }

    __device__ u64 of_row(i64 row) const {
        if (reducer == COUNT) return 1;
        int unused = number == SIGNED ? 64 - 8 * operand.width : 0;
        return ordered((i64) (operand.word(row) << unused) >> unused);
    }

    __device__ u64 combined(u64 a, u64 b) const {
        if (is_extreme()) return a > b ? a : b;
        return number == FLOAT ? __double_as_longlong(__longlong_as_double(a) + __longlong_as_double(b)) : a + b;
    }

    __device__ __forceinline__ void add_to(u64* target, u64 value) const {
        if (is_extreme()) {
            if (value > *target) atomicMax(target, value);
        } else if (number == FLOAT) {
            atomicAdd((double*) target, __longlong_as_double(value));
        } else {
            atomicAdd(target, value);
        }
    }
};

// Gives up soon after the count passes MOST_GROUPS.
KERNEL find_groups(const Key* keys, i64 count, i64 rows, Groups* groups, unsigned short* slot_of_row) {
    for (i64 row = blockIdx.x * (i64) blockDim.x + threadIdx.x; row < rows; row += gridDim.x * (i64) blockDim.x) {
        int slot = first_slot(keys, count, row, SLOTS);
        for (;; slot = (slot + 1) % SLOTS) {
            int seen = ((volatile int*) groups->slots)[slot];
            if (seen != 0 && same(keys, row, keys, seen - 1, count)) break;
            if (*(volatile i64*) &groups->count > MOST_GROUPS) return;
            if (seen != 0) continue;
            seen = atomicCAS(groups->slots + slot, 0, (int) row + 1);
            if (seen == 0) {
                u64 group = atomicAdd((u64*) &groups->count, 1ULL);
                if (group >= MOST_GROUPS) return;
                groups->first_rows[group] = row;
                groups->group_of_slot[slot] = group;
            }
            if (seen == 0 || same(keys, row, keys, seen - 1, count)) break;
        }
        slot_of_row[row] = slot;
    }
}

// Each reduction has so many blocks.
KERNEL reduce_groups(const Reduction* reductions, i64 blocks, i64 rows, const Groups* groups, const unsigned short* slot_of_row,
                     State* states) {
    __shared__ u64 values[MOST_GROUPS];
    __shared__ bool seen[MOST_GROUPS];
    const Reduction reduction = reductions[blockIdx.x / blocks];
    int count = groups->count, lane = threadIdx.x & 31;
    for (int group = threadIdx.x; group < count; group += blockDim.x) {
        values[group] = 0;
        seen[group] = false;
    }
    __syncthreads();
    for (i64 row = blockIdx.x % blocks * blockDim.x + threadIdx.x; row - lane < rows; row += blocks * blockDim.x) {
        bool live = row < rows && !reduction.operand.is_null(row);
        int group = live ? groups->group_of_slot[slot_of_row[row]] : -1;
        u64 value = live ? reduction.of_row(row) : 0;
        // The lanes of a group form a list. Each takes in the next and then skips it, until the first has them all.
        u32 peers = __match_any_sync(~0u, group);
        int next = live ? __ffs(peers & ~1u << lane) - 1 : -1;
        while (__any_sync(~0u, next >= 0)) {
            u64 other = __shfl_sync(~0u, value, next & 31);
            int after = __shfl_sync(~0u, next, next & 31);
            if (next >= 0) {
                value = reduction.combined(value, other);
                next = after;
            }
        }
        if (live && __ffs(peers) - 1 == lane) {
            reduction.add_to(values + group, value);
            seen[group] = true;
        }
    }
    __syncthreads();
    State* own = states + blockIdx.x / blocks * count;
    for (int group = threadIdx.x; group < count; group += blockDim.x) {
        if (seen[group]) {
            reduction.add_to(&own[group].value, values[group]);
            own[group].seen = 1;
        }
    }
}

// Each reduction has one block.
KERNEL store_groups(const Reduction* reductions, i64 count, const State* states, u64* nulls) {
    const Reduction reduction = reductions[blockIdx.x];
    int width = reduction.operand.width, lane = threadIdx.x & 31;
    for (int group = threadIdx.x; group - lane < count; group += blockDim.x) {
        bool valid = false;
        if (group < count) {
            State state = states[blockIdx.x * count + group];
            u64 value = reduction.ordered(state.value);
            for (int i = 0; i < width; i++) reduction.result[group * width + i] = value >> 8 * i;
            valid = state.seen || reduction.reducer == COUNT;
            if (!valid) atomicAdd(nulls + blockIdx.x, 1ULL);
        }
        u32 word = __ballot_sync(~0u, valid);
        if (lane == 0) reduction.validity[group / 32] = word;
    }
}
