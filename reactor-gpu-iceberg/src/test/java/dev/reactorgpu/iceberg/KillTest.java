package dev.reactorgpu.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.testing.Jvm;
import dev.reactorgpu.testing.Rig;
import java.io.BufferedReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

/** A process appends, upserts and compacts, and is killed at each step in turn, while this one does all three too. */
class KillTest {
    private static final int KEYS = 6;
    private static final int ROWS_IN_APPEND = 3;

    /** The ids of the two processes' upserts and appends begin here. */
    private static final long THEIR_KEYS = 100;

    private static final long THEIR_APPENDS = 1_000;
    private static final long OUR_APPENDS = 1_000_000;

    private static final String NOTHING_TO_COMPACT = "nothing to compact";

    @TempDir
    Path folder;

    @Test
    void aKillInTheMiddleOfAnUpsertLosesAndRepeatsNothing() throws Exception {
        assertThat(killAt(3, 9, 9)).isEqualTo(1);
    }

    @Tag("long")
    @Timeout(900)
    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void norDoesOneAtAnyStep(int format) throws Exception {
        assertThat(killAt(format, 1, 99)).as("the steps of a whole run").isBetween(15, 98);
    }

    /**
     * Returns at how many steps it killed a run. Our compaction may leave the other's nothing to do, and so no steps. Such a run is repeated
     * without ours.
     */
    private int killAt(int format, int firstStep, int lastStep) throws Exception {
        try (Rig rig = Rig.open(BackendKind.CPU);
                Warehouse warehouse = new Warehouse(folder)) {
            warehouse.create(Events.SCHEMA, format);
            IcebergSink sink = warehouse.sink().mode(WriteMode.APPEND);
            Set<Long> acknowledged = new TreeSet<>();
            int theirVersion = 0;
            AtomicInteger rounds = new AtomicInteger();
            int step = firstStep;
            boolean repeating = false;
            for (int run = 1; step <= lastStep; run++) {
                Mono<?> compaction = repeating ? Mono.empty() : sink.compact(rig.gpu);
                Supplier<Mono<Void>> ours = () -> {
                    int round = rounds.incrementAndGet();
                    long first = OUR_APPENDS + (long) ROWS_IN_APPEND * round;
                    acknowledged.addAll(Events.range(first, first + ROWS_IN_APPEND));
                    return Mono.when(
                            sink.write(Events.tables(rig, first, first + ROWS_IN_APPEND, 0)),
                            sink.upsertBy("id").write(Events.tables(rig, 0, KEYS, round)),
                            compaction);
                };
                List<String> said = runUntil(run, step, warehouse, ours);
                long first = THEIR_APPENDS + (long) ROWS_IN_APPEND * run;
                if (said.contains("appended")) {
                    acknowledged.addAll(Events.range(first, first + ROWS_IN_APPEND));
                }
                theirVersion = said.contains("upserted") ? run : theirVersion;

                List<List<Object>> rows = new JavaPeer(warehouse.table()).rows();
                assertThat(rig.rows(warehouse.source().read(rig.gpu))).containsExactlyInAnyOrderElementsOf(rows);
                assertThat(Events.ids(rows))
                        .as("after %s", said)
                        .doesNotHaveDuplicates()
                        .containsAll(acknowledged);
                assertThat(versions(rows, 0, KEYS)).hasSize(KEYS).containsOnly((long) rounds.get());
                assertThat(versions(rows, first, first + ROWS_IN_APPEND).size()).isIn(0, ROWS_IN_APPEND);
                List<Long> theirs = versions(rows, THEIR_KEYS, THEIR_KEYS + KEYS);
                if (theirVersion > 0 || !theirs.isEmpty()) {
                    assertThat(theirs).hasSize(KEYS).containsOnly(theirs.get(0));
                    assertThat(theirs.get(0)).isGreaterThanOrEqualTo(theirVersion);
                }
                if (repeating) {
                    assertThat(said).doesNotContain(NOTHING_TO_COMPACT);
                }
                repeating = said.contains(NOTHING_TO_COMPACT);
                if (repeating) {
                    continue;
                }
                if (said.contains("compacted")) {
                    break;
                }
                step++;
            }
            return step - firstStep;
        }
    }

    private static List<Long> versions(List<List<Object>> rows, long from, long to) {
        return rows.stream()
                .filter(row -> (Long) row.get(0) >= from && (Long) row.get(0) < to)
                .map(row -> (Long) row.get(2))
                .toList();
    }

    /** Our own commits begin with each of the other's three operations. */
    private static List<String> runUntil(int run, int step, Warehouse warehouse, Supplier<Mono<Void>> ours)
            throws Exception {
        ProcessBuilder jvm = Jvm.command(
                Other.class,
                warehouse.properties.get("uri"),
                warehouse.properties.get("warehouse"),
                "" + run,
                "" + step);
        jvm.command().add(1, "-XX:+UseSerialGC");
        Process other = jvm.redirectErrorStream(true).start();
        List<String> said = new ArrayList<>();
        try (BufferedReader lines = other.inputReader()) {
            for (String line = lines.readLine(); line != null && !line.equals("waiting"); line = lines.readLine()) {
                said.add(line);
                if (Set.of("begun", "appended", "upserted").contains(line)) {
                    ours.get().block();
                }
            }
            assertThat(other.isAlive() || said.contains("compacted"))
                    .as("it fails only by the kill: %s", said)
                    .isTrue();
        } finally {
            other.destroyForcibly().waitFor();
        }
        return said;
    }

    /** A step is the arrival of its input, each file of metadata that it writes, and the moment between a commit and its report. */
    static final class Other {
        private Other() {}

        public static void main(String[] arguments) {
            int run = Integer.parseInt(arguments[2]);
            int last = Integer.parseInt(arguments[3]);
            AtomicInteger steps = new AtomicInteger();
            Runnable step = () -> {
                if (steps.incrementAndGet() >= last) {
                    System.out.println("waiting");
                    new Semaphore(0).acquireUninterruptibly();
                }
            };
            ObservedFileIO.listener = event -> {
                if (event.startsWith("write")) {
                    step.run();
                }
            };
            IcebergSink sink = IcebergSink.to(ObservedFileIO.catalog(arguments[0], arguments[1]), Warehouse.NAME)
                    .mode(WriteMode.APPEND);
            try (Rig rig = Rig.open(BackendKind.CPU)) {
                long first = THEIR_APPENDS + (long) ROWS_IN_APPEND * run;
                System.out.println("begun");
                Map<String, Mono<?>> operations = new LinkedHashMap<>();
                operations.put(
                        "appended",
                        sink.write(Events.tables(rig, first, first + ROWS_IN_APPEND, 0)
                                .doOnComplete(step)));
                operations.put(
                        "upserted",
                        sink.upsertBy("id")
                                .write(Events.tables(rig, THEIR_KEYS, THEIR_KEYS + KEYS, run)
                                        .doOnComplete(step)));
                operations.put(
                        "compacted",
                        sink.compact(rig.gpu)
                                .filter(result -> result.replacedFileCount() == 0)
                                .doOnNext(result -> System.out.println(NOTHING_TO_COMPACT)));
                operations.forEach((done, operation) -> {
                    operation.block();
                    step.run();
                    System.out.println(done);
                });
            }
            System.exit(0);
        }
    }
}
