package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.io.IoInternals;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.internal.filter.Condition;
import dev.reactorgpu.testing.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntPredicate;
import reactor.core.publisher.Flux;

/** Reads a source in the ways that only a plan can. */
public final class Selections {
    private Selections() {}

    /** Takes rows by their number in the whole source. */
    public static Flux<GpuTable> read(Rig rig, ParquetSource source, IntPredicate wanted) {
        return scan(rig, source, (scan, rowGroups) -> {
            List<RowGroupRead> selected = new ArrayList<>();
            int number = 0;
            for (RowGroupRead rowGroup : rowGroups) {
                RowRanges rows = new RowRanges();
                for (int row = 0; row < rowGroup.rows(); row++) {
                    if (wanted.test(number++)) {
                        rows.add(row, row + 1);
                    }
                }
                selected.add(rowGroup.withRows(rows));
            }
            return scan.read(selected);
        });
    }

    public static Flux<GpuTable> readMatching(Rig rig, ParquetSource source, Condition condition) {
        return scan(rig, source, (scan, rowGroups) ->
                (HostTask<TableHandle>) () -> Result.then(scan.read(scan.prune(rowGroups, condition))));
    }

    private static Flux<GpuTable> scan(
            Rig rig, ParquetSource source, BiFunction<ParquetScan, List<RowGroupRead>, Task<TableHandle>> read) {
        Engine engine = Internals.engine(rig.gpu);
        ParquetScanSpec spec = IoInternals.spec(source);
        return Internals.publish(ParquetScan.flux(engine, spec, () -> {
            ParquetDataset dataset = ParquetDataset.describe(spec);
            ParquetScan scan = new ParquetScan(engine, dataset, dataset.schema(), dataset.readSchema());
            return Result.then(read.apply(scan, dataset.rowGroups(0, dataset.fileCount())));
        }));
    }
}
