package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.DeviceTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Resource;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;

/** Moves rows that the host has decoded to the device. It owns the table and the claim. */
record HostUpload(ParquetScan scan, HostTable table, List<ScanOutput.Span> spans, long constantBytes, Resource claim)
        implements DeviceTask<TableHandle> {
    @Override
    public Engine engine() {
        return scan.engine();
    }

    @Override
    public boolean isSource() {
        return true;
    }

    @Override
    public long estimate() {
        boolean filtered = !scan.dataset().spec().filter().isAlways();
        return (table.bytes() + constantBytes) * (filtered ? 2 : 1);
    }

    @Override
    public Result<TableHandle> run(StepContext step) {
        Schema schema = spans.get(0).rowGroup().layout().storedSchema();
        return Result.of(ScanOutput.emit(scan, step.temporary(step.backend().upload(table, schema)), spans, step));
    }

    @Override
    public void close() {
        table.close();
        claim.close();
    }
}
