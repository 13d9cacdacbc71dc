// Exclusive prefix sums in place, with a block for each `tile` of the values. The total follows the last value.
KERNEL sum_tiles(const u32* values, i64 count, i64 tile, u32* sums) {
    u32 mine = 0, total;
    for (i64 i = blockIdx.x * tile + ME; i < min(count, (blockIdx.x + 1) * tile); i += THREADS) mine += values[i];
    running_sum(mine, total);
    if (ME == 0) sums[blockIdx.x] = total;
}

KERNEL scan_tiles(u32* values, i64 count, i64 tile, const u32* sums) {
    u32 mine = 0, before, total;
    for (u32 i = ME; i < blockIdx.x; i += THREADS) mine += sums[i];
    running_sum(mine, before);
    for (i64 i = blockIdx.x * tile + ME; i < (blockIdx.x + 1) * tile; i += THREADS) {
        u32 value = i < count ? values[i] : 0, through = running_sum(value, total);
        if (i <= count) values[i] = before + through - value;
        before += total;
    }
}
