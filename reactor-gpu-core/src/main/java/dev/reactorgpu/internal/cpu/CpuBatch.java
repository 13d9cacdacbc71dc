package dev.reactorgpu.internal.cpu;

import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.host.HostTable;

/** A host table in the CPU backend's budget. */
public record CpuBatch(HostTable table) implements Batch {
    public static HostTable tableOf(Batch batch) {
        return ((CpuBatch) batch).table();
    }

    @Override
    public int rows() {
        return table.rows();
    }

    @Override
    public long bytes() {
        return table.bytes();
    }

    @Override
    public void close() {
        table.close();
    }
}
