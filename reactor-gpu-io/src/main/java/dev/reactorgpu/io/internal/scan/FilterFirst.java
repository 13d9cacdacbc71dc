package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.RowRanges;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Reads a test's columns first, and then all columns for the pages with rows that passed. That takes a second round trip, so it begins
 * with a trial on one row group, and goes on only for as long as it pays. After that, trials become ever rarer.
 *
 * <p>Each task plans the next few batches, and leaves a task for the rest.
 */
final class FilterFirst {
    /** A scan of less than this part of a batch ends as soon as a trial would. */
    private static final double SMALLEST_SCAN = 0.25;

    /** The part of the scan's bytes that a test may need. */
    private static final double WIDEST_TEST = 0.5;

    /** It pays if both reads together cost no more than this part of a plain one. */
    private static final double HIGHEST_COST = 0.75;

    /** The scan waits for the first trial of a test that is expected to keep no more than this. Others run beside plain reads. */
    private static final double PROMISING = 0.125;

    /** So many plain batches follow the first failure, and so many times more each further one. */
    private static final int BACK_OFF = 8;

    /** Each success lets so many more tests run at once, so that one lucky row group does not commit the whole scan. */
    private static final int TESTS_FOR_SUCCESS = 4;

    private static final long LONGEST_PAUSE = 1 << 12;
    private static final int MOST_BATCHES_IN_ONE = 4;

    private final ProjectedScan all;
    private final Supplier<List<RowTest>> tests;
    private final UnaryOperator<List<RowGroupRead>> stillWanted;

    // Guarded by this.
    private final Map<RowTest, Candidate> candidates = new HashMap<>();
    private @Nullable Candidate paying;
    private @Nullable Candidate onTrial;
    private boolean awaitsTrial;
    private long batchesPlanned;
    private int testsRunning;
    private long successesInRow;

    /** A test, and how it has fared. */
    private static final class Candidate {
        final RowTest test;
        final ProjectedScan narrow;
        final double width;
        long pause = 1;
        long nextTrial;

        Candidate(RowTest test, ProjectedScan all, RowGroupRead sample) {
            this.test = test;
            narrow = new ProjectedScan(all.engine(), all.footers(), test.columns(), true);
            width = (double) narrow.project(sample).decodedBytes() / (double) sample.decodedBytes();
        }
    }

    /** @param stillWanted leaves out what the files' statistics and indexes rule out. It may block */
    FilterFirst(ProjectedScan all, Supplier<List<RowTest>> tests, UnaryOperator<List<RowGroupRead>> stillWanted) {
        this.all = all;
        this.tests = tests;
        this.stillWanted = stillWanted;
    }

    boolean suits(long scanBytes) {
        return scanBytes > SMALLEST_SCAN * all.engine().batchBytes();
    }

    /** There must be row groups. */
    Task<TableHandle> read(List<RowGroupRead> rowGroups, long batchBytes) {
        return new GatedTask(this::mayGoOn, () -> plan(rowGroups, batchBytes));
    }

    private synchronized boolean mayGoOn() {
        return !awaitsTrial && (paying == null || testsRunning < TESTS_FOR_SUCCESS * successesInRow);
    }

    private synchronized Result<TableHandle> plan(List<RowGroupRead> rowGroups, long batchBytes) {
        Candidate chosen = paying;
        int count;
        if (chosen != null) {
            // Narrow reads are mostly fixed cost, so they take more rows.
            count = countWithin(rowGroups, batchBytes / Math.max(chosen.width, 1.0 / MOST_BATCHES_IN_ONE));
        } else {
            chosen = beginTrial(rowGroups.get(0));
            count = chosen != null ? 1 : countWithin(rowGroups, (double) batchBytes);
        }
        batchesPlanned++;
        testsRunning += chosen == null ? 0 : 1;
        List<RowGroupRead> batch = rowGroups.subList(0, count);
        Candidate first = chosen;
        HostTask<TableHandle> read = () -> first == null
                ? Result.then(all.read(stillWanted.apply(batch), batchBytes))
                : test(first, stillWanted.apply(batch), batchBytes);
        return count == rowGroups.size()
                ? Result.then(read)
                : Result.then(List.of(read, read(rowGroups.subList(count, rowGroups.size()), batchBytes)));
    }

    private static int countWithin(List<RowGroupRead> rowGroups, double bytes) {
        int count = 1;
        for (long sum = rowGroups.get(0).decodedBytes(); count < rowGroups.size(); count++) {
            sum += rowGroups.get(count).decodedBytes();
            if (sum > bytes) {
                break;
            }
        }
        return count;
    }

    private @Nullable Candidate beginTrial(RowGroupRead sample) {
        if (onTrial != null) {
            return null;
        }
        Candidate best = tests.get().stream()
                .map(test -> candidates.computeIfAbsent(test, unused -> new Candidate(test, all, sample)))
                .filter(candidate -> candidate.width <= WIDEST_TEST && candidate.nextTrial <= batchesPlanned)
                .min(Comparator.comparingDouble(candidate -> candidate.test.selectivity()))
                .orElse(null);
        onTrial = best;
        awaitsTrial = best != null && best.nextTrial == 0 && best.test.selectivity() <= PROMISING;
        return best;
    }

    private Result<TableHandle> test(Candidate candidate, List<RowGroupRead> rowGroups, long batchBytes) {
        Survivors survivors = new Survivors();
        DivertedTasks testing = new DivertedTasks(table -> candidate.test.apply(table, survivors::add));
        List<RowGroupRead> narrow = candidate.narrow.project(rowGroups);
        List<Task<TableHandle>> tasks = new ArrayList<>(testing.divert(candidate.narrow.read(narrow, batchBytes)));
        tasks.add(new GatedTask(
                testing::haveEnded,
                () -> Result.then(all.read(
                        select(candidate, rowGroups, survivors, ProjectedScan.decodedBytes(narrow)), batchBytes))));
        return Result.then(tasks);
    }

    private List<RowGroupRead> select(
            Candidate candidate, List<RowGroupRead> rowGroups, Survivors survivors, long testedBytes) {
        List<RowGroupRead> selected = new ArrayList<>();
        double cost = (double) testedBytes;
        for (RowGroupRead rowGroup : rowGroups) {
            RowRanges rows = survivors.in(all.footers().rowIds().position(rowGroup));
            if (rows.rows() > 0) {
                RowRanges before = rowGroup.selection();
                double plain = before == null ? 1 : Math.min(1, PageShare.cost(rowGroup, before, all.engine()));
                double sparse = PageShare.cost(rowGroup, rows, all.engine());
                selected.add(sparse < plain ? rowGroup.withRows(rows) : rowGroup);
                cost += (sparse < plain ? sparse / plain : 1) * (double) rowGroup.decodedBytes();
            }
        }
        if (rowGroups.isEmpty()) {
            endTest(candidate);
        } else {
            judge(candidate, cost <= HIGHEST_COST * (double) ProjectedScan.decodedBytes(rowGroups));
        }
        return selected;
    }

    private synchronized void judge(Candidate candidate, boolean paid) {
        candidate.test.report(paid);
        successesInRow = paid ? successesInRow + 1 : 0;
        if (paid) {
            paying = candidate;
            candidate.pause = 1;
        } else if (candidate.equals(paying) || candidate.equals(onTrial)) {
            paying = candidate.equals(paying) ? null : paying;
            candidate.pause = Math.min(LONGEST_PAUSE, candidate.pause * BACK_OFF);
            candidate.nextTrial = batchesPlanned + candidate.pause;
        }
        endTest(candidate);
    }

    private synchronized void endTest(Candidate candidate) {
        testsRunning--;
        if (candidate.equals(onTrial)) {
            onTrial = null;
            awaitsTrial = false;
        }
    }
}
