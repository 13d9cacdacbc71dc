package dev.reactorgpu.io.internal.filescan;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.spill.HostBudget;
import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * One subscription to a source. Each file is a chain of tasks: one reads a piece, and leaves a task that decodes it and the next
 * one that reads. So the pieces of a file are cut in order and decoded side by side.
 */
public final class FileScan {
    private static final int FILES_AT_ONCE = 256;
    /** A smaller piece is mostly the fixed cost of its tasks. */
    private static final long SMALLEST_SHARE = 16 * Sizes.MIB;

    private static final int USUAL_COMPRESSION = 8;

    private final Engine engine;
    private final FileDataset dataset;
    private final Schema output;
    private final long largestPiece;
    private final AtomicBoolean anyTable = new AtomicBoolean();
    /** The numbers of the planned files that have not been read to their end. */
    private final ConcurrentSkipListSet<Integer> unread = new ConcurrentSkipListSet<>();

    private interface Planning extends HostTask<TableHandle> {
        @Override
        default boolean isPlanning() {
            return true;
        }
    }

    /** Runs when all before it has been emitted. */
    private interface InTurn extends HostTask<TableHandle> {
        @Override
        default boolean tryStart(boolean first) {
            return first;
        }

        /** A subscriber that has asked for just the tables that there are must still hear the end. */
        @Override
        default boolean isPlanning() {
            return true;
        }
    }

    private FileScan(Engine engine, FileDataset dataset, @Nullable List<String> columns) {
        this.engine = engine;
        this.dataset = dataset;
        output = dataset.schema(columns);
        // Columns can be several times as large as their text, and several pieces must fit the budget for reading.
        long fitting = Math.min(engine.batchBytes() / 2, engine.readBudget().limit() / 4);
        long share = Math.max(SMALLEST_SHARE, dataset.bytes() / engine.streams());
        largestPiece = Math.min(Math.min(fitting, share), dataset.spec().largestPiece());
    }

    /** A small file takes little of the budget. So does a compressed one, since only several of those keep the cores busy. */
    private int pieceBytes(StoredFile file) {
        long largest =
                FileStreams.isCompressed(file.path()) ? Math.min(largestPiece, 2 * SMALLEST_SHARE) : largestPiece;
        return (int) Math.max(1, Math.min(largest, Math.max(Sizes.MIB, USUAL_COMPRESSION * file.size())));
    }

    public static Flux<TableHandle> flux(Engine engine, FileScanSpec spec) {
        return Flux.deferContextual(context -> {
            AtomicBoolean cancelled = new AtomicBoolean();
            Supplier<FileDataset> dataset = () -> FileDataset.of(spec, ReadSet.listenerIn(context), cancelled::get);
            return flux(engine, spec, dataset, spec.columns()).doFinally(unused -> cancelled.set(true));
        });
    }

    /**
     * Reads some columns of files that may have been listed already.
     *
     * @param dataset is asked on a thread that may block
     * @param columns null for all
     */
    public static Flux<TableHandle> flux(
            Engine engine, FileScanSpec spec, Supplier<FileDataset> dataset, @Nullable List<String> columns) {
        String name = "read of " + spec.locations().get(0) + (spec.locations().size() > 1 ? " and others" : "");
        Planning open = () -> new FileScan(engine, dataset.get(), columns).plan(0);
        return Stages.source(engine, new Stages.Options(name, Stages.WINDOW, spec.ordered()), () -> open);
    }

    /** Answers a question about files on a thread that may block. */
    public static <T> Mono<T> inspect(Supplier<T> question) {
        return Mono.fromFuture(() -> CompletableFuture.supplyAsync(question, Threads.signals()::schedule), true);
    }

    private Result<TableHandle> plan(int from) {
        engine.requireOpen();
        int to = Math.min(dataset.files().size(), from + FILES_AT_ONCE);
        List<Task<TableHandle>> tasks = new ArrayList<>();
        for (int number = from; number < to; number++) {
            unread.add(number);
            InputFile file = dataset.input(dataset.files().get(number));
            FileOutput target = new FileOutput(
                    file, output, column -> dataset.isFromFolder(file, column), () -> anyTable.set(true));
            tasks.add(new Read(number, target, null));
        }
        tasks.add(to < dataset.files().size() ? (Planning) () -> plan(to) : (InTurn) this::atLeastOneTable);
        return Result.then(tasks);
    }

    private Result<TableHandle> atLeastOneTable() {
        return anyTable.get()
                ? Result.nothing()
                : Result.of(engine.adopt(HostTable.empty(output, engine.hostAllocator()), output, "an empty read"));
    }

    /** Reports a fault only after all rows before it, so that it is the first in the files whichever task meets one first. */
    static Result<TableHandle> failInTurn(RecordException fault) {
        return Result.then((InTurn) () -> {
            throw fault.explain();
        });
    }

    /** Reads the next piece of a file. It owns the reader. */
    private final class Read implements HostTask<TableHandle> {
        private final int number;
        private final int pieceBytes;
        private FileOutput target;
        private @Nullable PieceReader reader;
        private @Nullable Resource claim;

        Read(int number, FileOutput target, @Nullable PieceReader reader) {
            this.number = number;
            this.target = target;
            this.reader = reader;
            pieceBytes = pieceBytes(target.file().stored());
        }

        /** Later files leave half of the budget to the earliest, whose tables are wanted first. */
        @Override
        public boolean tryStart(boolean first) {
            HostBudget budget = engine.readBudget();
            boolean waits = dataset.spec().ordered()
                    && unread.lower(number) != null
                    && budget.used() + pieceBytes > budget.limit() / 2;
            claim = waits && !first ? null : budget.claim(pieceBytes, first);
            return claim != null;
        }

        @Override
        public Result<TableHandle> run() {
            try (Owned owned = new Owned()) {
                long before = reader == null ? 0 : reader.storedBytesRead();
                if (reader == null) {
                    reader = open();
                }
                List<Task<TableHandle>> tasks = new ArrayList<>();
                FilePiece piece = reader.next(pieceBytes);
                if (piece != null) {
                    // The size of a piece is only known now.
                    Resource held = requireNonNull(engine.readBudget().claim(piece.bytes(), true));
                    tasks.add(owned.add(new PieceDecode(engine, target, piece, held).start()));
                }
                boolean ended = piece == null || reader.hasEnded();
                long reached = ended ? target.file().stored().size() : reader.storedBytesRead();
                engine.counters().add(Counter.BYTES_READ, reached - before);
                if (ended) {
                    unread.remove(number);
                } else {
                    tasks.add(new Read(number, target, reader));
                    reader = null;
                }
                return owned.handOver(Result.then(tasks));
            } catch (RecordException e) {
                return failInTurn(e);
            }
        }

        private PieceReader open() {
            try (Owned owned = new Owned()) {
                PieceReader opened = owned.add(dataset.stored()
                        .open(engine, target.file(), target.stored().getFields()));
                FileOutput planned = target;
                target = planned.withKeysMissingFrom(opened);
                if (target.stored().equals(planned.stored())) {
                    return owned.handOver(opened);
                }
            }
            return open();
        }

        @Override
        public void close() {
            Owned.closeAll(Stream.of(reader, claim).filter(Objects::nonNull).toList());
        }
    }
}
