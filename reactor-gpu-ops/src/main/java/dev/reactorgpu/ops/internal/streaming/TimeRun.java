package dev.reactorgpu.ops.internal.streaming;

import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import java.util.List;

/** Tables that it owns, of rows whose times lie from {@code least} to {@code greatest}. */
record TimeRun(List<PartitionedTable> tables, long least, long greatest) implements Resource {

    /** The tables stay the runs'. */
    static TimeRun together(List<TimeRun> runs) {
        return new TimeRun(
                runs.stream().flatMap(run -> run.tables.stream()).toList(),
                runs.stream().mapToLong(TimeRun::least).min().orElse(Long.MAX_VALUE),
                runs.stream().mapToLong(TimeRun::greatest).max().orElse(TimeGrid.NONE));
    }

    @Override
    public void close() {
        Owned.closeAll(tables);
    }
}
