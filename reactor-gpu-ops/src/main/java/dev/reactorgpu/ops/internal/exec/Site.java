package dev.reactorgpu.ops.internal.exec;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.DeviceTask;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.flow.TableTask;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** One operator's place in a run. It makes the operator's stages and tasks. */
public record Site(Run run, String name, Meter meter) {
    /** Work on the rows of one piece. It must hold for any part of those rows as well. */
    public interface Mapping<O> {
        List<O> apply(Work work, Columns input, @Nullable Part part);
    }

    /** Takes ownership of a table that came from outside the plan. */
    public Piece adopt(TableHandle table) {
        meter.made(table);
        return run.piece(table, null);
    }

    /** A stage that turns each piece into tasks, and starts no more than {@code window} at once. */
    public <O extends Resource> Flux<O> stage(
            Flux<Piece> input, int window, boolean ordered, Function<Piece, List<Task<O>>> accept) {
        return Stages.apply(input, new Stages.Options(name, window, ordered), () -> accept::apply);
    }

    /** Works on each piece, on several streams at once and in order, with room for {@code copies} times its size. */
    public <O extends Resource> Flux<O> map(Flux<Piece> input, int copies, Mapping<O> mapping) {
        return stage(input, Stages.WINDOW, true, piece -> List.of(mapping(piece, copies * piece.bytes(), mapping)));
    }

    /** A task that owns the piece, and is applied to its halves if it does not fit. */
    public <O extends Resource> Task<O> mapping(Piece piece, long estimate, Mapping<O> mapping) {
        long rows = Math.max(1, piece.rows());
        return new TableTask<>(piece.table(), new TableTask.Action<O>() {
            @Override
            public long estimate(long inputBytes, int inputRows) {
                return (long) ((double) estimate * inputRows / rows);
            }

            @Override
            public Result<O> run(TableHandle input, StepContext step) {
                return timed(
                        step, work -> new Result<>(mapping.apply(work, work.open(input), piece.part()), List.of()));
            }
        });
    }

    /** A task that owns the pieces, and needs them all on the device. */
    public <O extends Resource> Task<O> task(List<Piece> inputs, long estimate, Function<Work, Result<O>> body) {
        return task(inputs, estimate, body, List::of);
    }

    /** The same, with other tasks to take its place if it does not fit even alone. */
    public <O extends Resource> Task<O> task(
            List<Piece> inputs, long estimate, Function<Work, Result<O>> body, Supplier<List<Task<O>>> smaller) {
        return new DeviceTask<>() {
            @Override
            public Engine engine() {
                return run.engine();
            }

            @Override
            public List<TableHandle> inputs() {
                return inputs.stream().map(Piece::table).toList();
            }

            @Override
            public long estimate() {
                return estimate;
            }

            @Override
            public Result<O> run(StepContext step) {
                return timed(step, body);
            }

            @Override
            public List<Task<O>> split() {
                return smaller.get();
            }

            @Override
            public void close() {
                Owned.closeAll(inputs);
            }
        };
    }

    /** A task that only emits the item. */
    public static <O extends Resource> Task<O> passing(O item) {
        return new HostTask<>() {
            private boolean passed;

            @Override
            public Result<O> run() {
                passed = true;
                return Result.of(item);
            }

            @Override
            public void close() {
                if (!passed) {
                    item.close();
                }
            }
        };
    }

    /** Runs one step on the pieces, which it then closes, with room for {@code copies} times their size. */
    public Flux<Piece> once(List<Piece> inputs, int copies, Function<Work, List<Piece>> body) {
        return Stages.source(
                run.engine(),
                Stages.Options.named(name),
                () -> task(inputs, copies * Piece.bytes(inputs), work -> new Result<>(body.apply(work), List.of())));
    }

    private <T> T timed(StepContext step, Function<Work, T> body) {
        long start = System.nanoTime();
        try {
            return body.apply(new Work(this, step));
        } finally {
            meter.stepped(System.nanoTime() - start);
        }
    }
}
