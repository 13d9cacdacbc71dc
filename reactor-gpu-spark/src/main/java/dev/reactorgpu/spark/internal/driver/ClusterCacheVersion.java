package dev.reactorgpu.spark.internal.driver;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.ops.internal.source.ScanRequest;
import dev.reactorgpu.ops.internal.source.StoredSnapshot;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableStatistics;
import dev.reactorgpu.spark.internal.stage.CachedPart;
import dev.reactorgpu.spark.internal.task.TaskRun;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongToIntFunction;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;

/** A cache as one load left it on the executors. It keeps that load's run open, from whose shuffles and broadcasts a lost part is computed again. Thread-safe. */
final class ClusterCacheVersion implements StoredSnapshot, Resource {
    private final ClusterRun run;
    private final List<CachedPart> parts;
    private final TableStatistics statistics;
    private final AtomicReferenceArray<String> locations;
    private final Resource owner;

    /** Closing {@code owner} drops the parts and ends the run. */
    ClusterCacheVersion(ClusterRun run, List<CachedPart> planned, List<TaskRun.Loaded> loaded, Resource owner) {
        this.run = run;
        this.owner = owner;
        parts = IntStream.range(0, planned.size())
                .mapToObj(i -> planned.get(i).with(loaded.get(i).statistics()))
                .toList();
        statistics = TableStatistics.union(
                loaded.stream().map(TaskRun.Loaded::statistics).toList());
        locations = new AtomicReferenceArray<>(
                loaded.stream().map(part -> part.executor().location()).toArray(String[]::new));
    }

    int id() {
        return parts.get(0).version();
    }

    ClusterRun run() {
        return run;
    }

    /** The executor that has had a part last. */
    String location(int part) {
        return locations.get(part);
    }

    void place(int part, String location) {
        locations.set(part, location);
    }

    @Override
    public String name() {
        return parts.get(0).name();
    }

    @Override
    public String origin() {
        return parts.get(0).origin();
    }

    @Override
    public Schema schema() {
        return parts.get(0).schema();
    }

    @Override
    public TableStatistics statistics() {
        return statistics;
    }

    @Override
    public Flux<TableHandle> read(Engine engine, ScanRequest request) {
        return Flux.error(new GpuException(origin() + " lies on a cluster. Give the frame to that GpuCluster."));
    }

    /** Each scan has objects of its own, by which the planner knows it. */
    @Override
    public List<TableSnapshot> split(ScanRequest request, LongToIntFunction count) {
        return parts.stream()
                .<TableSnapshot>map(part -> part.with(part.statistics()))
                .toList();
    }

    @Override
    public void close() {
        owner.close();
    }
}
