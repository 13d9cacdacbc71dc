package dev.reactorgpu.io;

import static dev.reactorgpu.testing.Fields.INT32;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.io.internal.storage.LocalStorage;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Seeded interleavings of writes of every kind and of compactions, some of which die at a random step, against a set of rows. */
class CommitModelTest {
    private static final Schema SCHEMA = schema(field("n", INT64), field("k", INT32));
    private static final int SEEDS = Integer.getInteger("seeds", 25);
    private static final int ACTIONS = 30;
    private static final int PARTITIONS = 3;

    /** More changes to the storage than any of these commits makes. */
    private static final int STEPS = 48;

    private final Set<String> outcomes = new TreeSet<>();

    @TempDir
    Path folder;

    /**
     * A write whose input has been taken, and whose commit waits for {@code end}.
     *
     * @param read the rows that a rewrite began with, or null
     * @param replacements how many replacing writes had taken effect by then
     */
    private record Write(
            WriteMode mode,
            Set<Long> read,
            Set<Long> rows,
            int replacements,
            FailingStorage storage,
            Sinks.Empty<GpuTable> end,
            CompletableFuture<String> failure) {}

    private static long partitionOf(long n) {
        return n % PARTITIONS;
    }

    private final class History {
        private final Rig rig;
        private final Path root;
        private final Random random;
        private final boolean compacts;
        private final List<Write> open = new ArrayList<>();
        private final List<String> log = new ArrayList<>();
        private Set<Long> model = Set.of();
        private int replacements;
        private long next;

        History(Rig rig, int seed) {
            this.rig = rig;
            root = folder.resolve(String.valueOf(seed));
            random = new Random(seed * 0x9E3779B97F4A7C15L);
            compacts = seed % 2 == 1;
            log.add("seed " + seed);
        }

        void run() {
            commit(begin(WriteMode.APPEND, false), false);
            for (int action = 0; action < ACTIONS || !open.isEmpty(); action++) {
                if (compacts && random.nextInt(5) == 0) {
                    compact(random.nextInt(3) == 0);
                } else if (action < ACTIONS && open.size() < 1 + random.nextInt(3)) {
                    WriteMode mode = List.of(
                                    WriteMode.APPEND,
                                    WriteMode.APPEND,
                                    WriteMode.OVERWRITE,
                                    WriteMode.OVERWRITE_PARTITIONS)
                            .get(random.nextInt(4));
                    open.add(begin(mode, mode != WriteMode.APPEND && random.nextInt(4) > 0));
                } else {
                    commit(open.remove(random.nextInt(open.size())), random.nextInt(3) == 0);
                }
                verify();
            }
            commit(begin(WriteMode.APPEND, false), false);
            verify();
            assertThat(root.resolve(".reactor-gpu")).as("%s", log).doesNotExist();
        }

        /** It changes no row, but begins a log, and conflicts with a rewrite that has read its files. */
        private void compact(boolean dies) {
            FailingStorage storage = new FailingStorage(dies ? random.nextInt(2 * STEPS) : Integer.MAX_VALUE, true);
            String failure = LoggedCommitSteps.failureOf(ParquetSink.to(root)
                    .maxOpenFiles(1)
                    .storages(location -> storage.wrap(new LocalStorage()))
                    .compact(rig.gpu)
                    .filter(result -> result.replacedFileCount() > 0)
                    .doOnNext(result -> outcomes.add("compacted"))::block);
            log.add("compact " + failure);
            assertThat(failure.isEmpty() || storage.hasFailed())
                    .as("a cause for the failure in %s", log)
                    .isTrue();
            replacements++;
        }

        /** A rewrite drops one of the rows that it reads. */
        private Write begin(WriteMode mode, boolean rewrite) {
            Set<Long> rows = new TreeSet<>(rewrite ? model : Set.of());
            Flux<GpuTable> tables;
            if (rewrite) {
                long dropped = random.nextLong(next);
                rows.remove(dropped);
                tables = ParquetSource.of(root)
                        .filter(ParquetFilter.ne("n", dropped))
                        .read(rig.gpu);
            } else {
                LongStream.range(0, 1 + random.nextInt(4)).forEach(i -> rows.add(next++));
                tables = rig.tables(
                        SCHEMA, rows.stream().map(n -> row(n, partitionOf(n))).toList(), 10);
            }
            FailingStorage storage = new FailingStorage(Integer.MAX_VALUE, true);
            Sinks.Empty<GpuTable> end = Sinks.empty();
            CompletableFuture<String> failure = ParquetSink.to(root)
                    .partitionBy("k")
                    .mode(mode)
                    .maxOpenFiles(1)
                    .storages(location -> storage.wrap(new LocalStorage()))
                    .write(Flux.concat(List.of(tables, end.asMono())))
                    .map(result -> "")
                    .onErrorResume(DatasetException.class, error -> Mono.just(error.getMessage()))
                    .toFuture();
            Rig.await("the write has taken its input", () -> end.currentSubscriberCount() > 0 || failure.isDone());
            log.add("begin " + mode + (rewrite ? " rewrite " : " ") + rows);
            return new Write(mode, rewrite ? model : null, rows, replacements, storage, end, failure);
        }

        private void commit(Write write, boolean dies) {
            if (dies) {
                write.storage.failAfter(random.nextInt(STEPS));
            }
            write.end.tryEmitEmpty().orThrow();
            String failure = write.failure.join();
            log.add("commit " + write.mode + " " + write.rows + " " + failure);

            Set<Long> written =
                    write.rows.stream().map(CommitModelTest::partitionOf).collect(Collectors.toSet());
            Predicate<Long> inScope = n -> write.mode == WriteMode.OVERWRITE
                    || (write.mode != WriteMode.APPEND && written.contains(partitionOf(n)));
            Set<Long> after = new TreeSet<>(model);
            after.removeIf(inScope.and(n -> write.read == null || write.read.contains(n)));
            boolean keptOthers = write.read != null && after.stream().anyMatch(inScope);
            after.addAll(write.rows);

            boolean unsure = failure.contains("all of its rows or none");
            if (failure.isEmpty()
                    || failure.contains("after it took effect")
                    || (unsure && Set.copyOf(stored(root)).equals(after))) {
                if (write.read != null && !after.equals(model)) {
                    assertThat(model)
                            .as("what a rewrite read, in %s", log)
                            .containsAll(write.read.stream().filter(inScope).toList());
                }
                model = after;
                replacements += write.mode == WriteMode.APPEND ? 0 : 1;
                outcomes.add(!failure.isEmpty() ? "cut off with effect" : keptOthers ? "kept an append" : "committed");
            } else if (failure.contains("conflicts")) {
                assertThat(write.read != null && replacements > write.replacements)
                        .as("a cause for the conflict in %s", log)
                        .isTrue();
                outcomes.add("conflict");
            } else {
                assertThat(write.storage.hasFailed())
                        .as("a cause for the failure in %s", log)
                        .isTrue();
                outcomes.add(unsure ? "cut off without effect" : "failed");
            }
        }

        private List<Long> stored(Path location) {
            return rig.rows(ParquetSource.of(location).select("n").read(rig.gpu)).stream()
                    .map(row -> (Long) row.get(0))
                    .toList();
        }

        private void verify() {
            assertThat(stored(root)).as("%s", log).containsExactlyInAnyOrderElementsOf(model);
            model.stream()
                    .collect(Collectors.groupingBy(CommitModelTest::partitionOf))
                    .forEach((k, rows) -> assertThat(stored(root.resolve("k=" + k)))
                            .as("k=%d in %s", k, log)
                            .containsExactlyInAnyOrderElementsOf(rows));
        }
    }

    @Test
    @Tag("long")
    void everyAcknowledgedRowThatNoLaterWriteMeantToReplaceIsThereOnce() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            IntStream.range(0, SEEDS).forEach(seed -> new History(rig, seed).run());
        }
        assertThat(outcomes)
                .contains(
                        "committed",
                        "compacted",
                        "kept an append",
                        "conflict",
                        "failed",
                        "cut off with effect",
                        "cut off without effect");
    }
}
