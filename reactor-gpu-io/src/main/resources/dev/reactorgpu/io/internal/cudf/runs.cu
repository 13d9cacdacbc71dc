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

// Gives each value's position and its number in a dictionary to one thread. Returns whether all are in the dictionary.
template <class Action>
static __device__ bool for_indexes(Bytes in, u32 values, u32 entries, Action action) {
    if (in.size == 0 || in.start[0] > 32) return false;
    bool outside = false;
    bool whole = for_runs({in.start + 1, in.size - 1}, in.start[0], values, [&](const Runs& runs) {
        for (u32 i = runs.first + ME; i < runs.end(); i += THREADS) {
            u32 number = runs.value(holder(runs.ends, i), i);
            if (number < entries) action(i, number); else outside = true;
        }
    });
    return !__syncthreads_or(outside) && whole;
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

// The same for a page. Returns -1 if the levels are malformed.
static __device__ int rows_in_page(Bytes levels, u32 values, int* starts, u32 first_value) {
    __shared__ u32 counts[THREADS];
    u32 rows = 0;
    bool whole = for_runs(levels, 1, values, [&](const Runs& runs) {
        for (u32 run = WARP; run < runs.count; run += WARPS) {
            u32 count = rows_in_run(runs, run, nullptr, 0);
            if (LANE == 0) counts[run] = count;
        }
        __syncthreads();
        u32 total, end = running_sum(ME < runs.count ? counts[ME] : 0, total);
        counts[ME] = end;
        __syncthreads();
        for (u32 run = WARP; starts && run < runs.count; run += WARPS) {
            rows_in_run(runs, run, starts + rows + start_of(counts, run), first_value);
        }
        rows += total;
    });
    return whole ? (int) rows : -1;
}
