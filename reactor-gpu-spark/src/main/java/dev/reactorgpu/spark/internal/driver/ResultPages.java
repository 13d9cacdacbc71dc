package dev.reactorgpu.spark.internal.driver;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.plan.Fragment;
import dev.reactorgpu.spark.internal.plan.StageOutput;
import dev.reactorgpu.spark.internal.stage.InputLocation;
import dev.reactorgpu.spark.internal.stage.Routing;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Queue;

/** The blocks of a last stage, in order. Unless they came with its reports, each job fetches about a page, when the blocks before it have been taken. */
final class ResultPages implements Iterator<Block> {
    /** A task's further output goes into its last page. */
    private static final int PAGES_FOR_TASK = 1024;

    private final RepeatedStages repeated;
    private final StageReports reports;
    private final Jobs jobs;
    private final long pageBytes;
    private final Queue<Block> fetched = new ArrayDeque<>();
    private StageOutput output;
    private int attempts;
    private int nextBucket;

    ResultPages(Fragment last, SparkStager stager, Jobs jobs) {
        repeated = stager.repeated();
        this.jobs = jobs;
        pageBytes = stager.sizing().pageBytes();
        output = stager.run(last, new Routing.ByTask(PAGES_FOR_TASK, pageBytes), Double.NaN);
        reports = stager.reports(output);
        measure();
    }

    /** Counts first, so that an attempt which ends in between is noticed later. */
    private void measure() {
        attempts = reports.attempts();
        output = reports.output(output.stage(), output.columns(), output.routing());
        if (output.location(0, output.bytes().length, true) instanceof InputLocation.Inline reported) {
            fetched.addAll(reported.blocks());
            nextBucket = output.bytes().length;
        }
    }

    @Override
    public boolean hasNext() {
        while (fetched.isEmpty() && nextBucket < output.bytes().length) {
            fetchPage();
        }
        return !fetched.isEmpty();
    }

    private void fetchPage() {
        long[] sizes = output.bytes();
        List<InputLocation> buckets = new ArrayList<>();
        int end = nextBucket;
        for (long bytes = 0; end < sizes.length && (bytes < pageBytes || sizes[end] == 0); bytes += sizes[end++]) {
            if (sizes[end] > 0) {
                buckets.add(new InputLocation.Buckets(output.stage(), end, end + 1, true));
            }
        }
        List<Block> blocks = buckets.isEmpty() ? List.of() : jobs.fetch(buckets);
        repeated.requireUnmixed();
        if (reports.attempts() == attempts) {
            fetched.addAll(blocks);
            nextBucket = end;
        } else if (nextBucket == 0) {
            measure();
        } else {
            // The new attempt may have its rows in another order, and some are already out.
            throw new GpuException(
                    "An executor was lost while the result was being read. Run the plan again, or write it to a sink.");
        }
    }

    @Override
    public Block next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return fetched.remove();
    }
}
