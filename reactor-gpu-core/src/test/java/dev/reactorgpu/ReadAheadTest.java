package dev.reactorgpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.DeviceTask;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReadAheadTest {
    private static final int BATCHES = 32;

    private record Decode(Engine engine) implements DeviceTask<TableHandle> {
        @Override
        public boolean isSource() {
            return true;
        }

        @Override
        public long estimate() {
            return 2 * engine.batchBytes();
        }

        @Override
        public Result<TableHandle> run(StepContext step) {
            int rows = (int) (engine.batchBytes() / Long.BYTES);
            try (TableBuilder builder = new TableBuilder(Numbers.SCHEMA.getFields(), engine.hostAllocator())) {
                for (int row = 0; row < rows; row++) {
                    builder.column(0).appendLong(row);
                }
                try (HostTable table = builder.build(rows)) {
                    Batch batch = step.backend().upload(table, Numbers.SCHEMA);
                    return Result.of(step.emit(batch, Numbers.SCHEMA));
                }
            }
        }
    }

    @Test
    void aLateFirstBatchSpillsNoneOfThoseThatOvertookIt() {
        try (Rig rig = Rig.open(BackendKind.CPU, builder -> builder.deviceMemory(6 << 20))) {
            Engine engine = Internals.engine(rig.gpu);
            HostTask<TableHandle> slowFetch = () -> {
                Rig.await(
                        "the others have gone as far as they may",
                        () -> engine.semaphore().tables() >= engine.batchesAhead() - 1
                                && engine.semaphore().used()
                                        == engine.semaphore().tables() * engine.batchBytes());
                return Result.then(new Decode(engine));
            };
            List<Task<TableHandle>> tasks = new ArrayList<>(Collections.nCopies(BATCHES, new Decode(engine)));
            tasks.set(0, slowFetch);
            HostTask<TableHandle> plan = () -> Result.then(tasks);

            Long count = Stages.source(engine, new Stages.Options("scan", BATCHES, true), () -> plan)
                    .doOnNext(TableHandle::close)
                    .count()
                    .block(Duration.ofSeconds(30));

            assertThat(count).isEqualTo(BATCHES);
            assertThat(rig.gpu.stats().spilledBytes()).isZero();
            assertThat(rig.gpu.stats().peakDeviceBytes())
                    .isLessThan(rig.gpu.stats().deviceBudget() / 2);
        }
    }
}
