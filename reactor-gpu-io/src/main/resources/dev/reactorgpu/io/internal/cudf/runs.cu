// Parquet's mix of repeated and bit-packed runs. One thread reads the headers of many runs, and all share their values.
struct Runs {
    const u8* bytes;
    u32 width, first, count;
    // The number of values up to each run's end. Past `count`, they are greater than any.
    u32 ends[THREADS];
    u32 places[THREADS];
    bool packed[THREADS];

    __device__ u32 start(u32 run) const { return run == 0 ? first : ends[run - 1]; }
    __device__ u32 end() const { return ends[count - 1]; }

    __device__ u32 value(u32 run, u32 index) const {
        if (!packed[run]) return low_bits(load8(bytes + places[run]), width);
        u64 bit = (u64) (index - start(run)) * width;
        return low_bits(load8(bytes + places[run] + bit / 8) >> bit % 8, width);
    }

    // For one thread. Leaves no runs if one is malformed.
    __device__ void read(Bytes in, u32 bits, u32& at, u32 done, u32 values) {
        bytes = in.start;
        width = bits;
        first = done;
        count = 0;
        u32 run = 0;
        for (u32 header; run < THREADS && done < values; run++) {
            if (!in.varint(at, header)) return;
            u64 length = min((u64) (header >> 1) << (header & 1 ? 3 : 0), (u64) (values - done));
            u64 size = ((header & 1 ? length : 1) * bits + 7) / 8;
            if (length == 0 || size > in.size - at) return;
            if (!(header & 1) && (u64) low_bits(load8(bytes + at), 8 * size) >> bits) return;
            ends[run] = done += length;
            places[run] = at;
            packed[run] = header & 1;
            at += size;
        }
        count = run;
    }
};

static __device__ Runs& shared_runs() {
    __shared__ Runs runs;
    return runs;
}

// Calls the action with each lot of runs, and returns whether there were this many values.
template <class Action>
static __device__ bool for_runs(Bytes in, u32 width, u32 values, Action action) {
    Runs& runs = shared_runs();
    for (u32 at = 0, done = 0; done < values; done = runs.end()) {
        __syncthreads();
        runs.ends[ME] = ~0u;
        __syncthreads();
        if (ME == 0) runs.read(in, width, at, done, values);
        __syncthreads();
        if (runs.count == 0) return false;
        action(runs);
    }
    return true;
}

// Gives each value and its position to one thread. Returns whether there were this many, all below the limit.
template <class Action>
static __device__ bool for_values(Bytes in, u32 width, u32 values, u32 limit, Action action) {
    bool outside = false;
    bool whole = for_runs(in, width, values, [&](const Runs& runs) {
        for (u32 i = runs.first + ME; i < runs.end(); i += THREADS) {
            u32 value = runs.value(holder(runs.ends, i), i);
            if (value < limit) action(i, value); else outside = true;
        }
    });
    return !__syncthreads_or(outside) && whole;
}

// The same for numbers in a dictionary, which follow their width.
template <class Action>
static __device__ bool for_indexes(Bytes in, u32 values, u32 entries, Action action) {
    return in.size > 0 && in.start[0] <= 32 && for_values(in.after(1), in.start[0], values, entries, action);
}

// How many levels are `least` or more. Returns -1 if they are malformed, or if one is above `most`.
static __device__ int count_levels(Bytes levels, u32 values, u32 least, u32 most) {
    u32 mine = 0, total;
    bool outside = false;
    bool whole = for_runs(levels, high_bit(most) + 1, values, [&](const Runs& runs) {
        if (ME < runs.count && !runs.packed[ME]) {
            u32 level = runs.value(ME, 0);
            outside |= level > most;
            if (level >= least) mine += runs.ends[ME] - runs.start(ME);
        }
        for (u32 run = WARP; run < runs.count; run += WARPS) {
            for (u32 i = runs.start(run) + LANE; runs.packed[run] && i < runs.ends[run]; i += 32) {
                u32 level = runs.value(run, i);
                outside |= level > most;
                mine += level >= least;
            }
        }
    });
    running_sum(mine, total);
    return !__syncthreads_or(outside) && whole ? (int) total : -1;
}

// For any one thread, of levels that are well formed.
static __device__ u32 first_level(Bytes levels, u32 most) {
    u32 at = 0, header;
    levels.varint(at, header);
    return low_bits(load8(levels.start + at), high_bit(most) + 1);
}

// For one warp. Counts a run's repetition levels that begin a row, and stores their positions unless `starts` is null.
static __device__ u32 rows_in_run(const Runs& runs, u32 run, int* starts, u32 first_value) {
    u32 rows = 0;
    if (!runs.packed[run] && runs.value(run, 0) != 0) return 0;
    for (u32 first = runs.start(run); first < runs.ends[run]; first += 32) {
        bool begins = first + LANE < runs.ends[run] && runs.value(run, first + LANE) == 0;
        u32 lanes = __ballot_sync(ALL_LANES, begins);
        if (begins && starts) starts[rows + __popc(low_bits(lanes, LANE))] = first_value + first + LANE;
        rows += __popc(lanes);
    }
    return rows;
}

// Stores where each row of a page begins, from well-formed repetition levels of one bit.
static __device__ void find_rows(Bytes levels, u32 values, int* starts, u32 first_value) {
    __shared__ u32 counts[THREADS];
    for_runs(levels, 1, values, [&](const Runs& runs) {
        for (u32 run = WARP; run < runs.count; run += WARPS) {
            u32 count = rows_in_run(runs, run, nullptr, 0);
            if (LANE == 0) counts[run] = count;
        }
        __syncthreads();
        u32 total, end = running_sum(ME < runs.count ? counts[ME] : 0u, total);
        counts[ME] = end;
        __syncthreads();
        for (u32 run = WARP; run < runs.count; run += WARPS) rows_in_run(runs, run, starts + start_of(counts, run), first_value);
        starts += total;
    });
}
