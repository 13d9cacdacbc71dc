package dev.reactorgpu.ops.internal.run;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.ops.internal.exec.Feed;
import dev.reactorgpu.ops.internal.exec.Meter;
import dev.reactorgpu.ops.internal.exec.Piece;
import dev.reactorgpu.ops.internal.exec.Run;
import dev.reactorgpu.ops.internal.exec.Site;
import dev.reactorgpu.ops.internal.operator.Aggregation;
import dev.reactorgpu.ops.internal.operator.Batching;
import dev.reactorgpu.ops.internal.operator.Boundaries;
import dev.reactorgpu.ops.internal.operator.Join;
import dev.reactorgpu.ops.internal.operator.RowOperators;
import dev.reactorgpu.ops.internal.operator.Sequential;
import dev.reactorgpu.ops.internal.operator.Shuffle;
import dev.reactorgpu.ops.internal.operator.Sorting;
import dev.reactorgpu.ops.internal.plan.Estimates;
import dev.reactorgpu.ops.internal.plan.Node;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.Query;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Makes the operators of one run of a query. */
final class Lowering {
    private final Run run;
    private final @Nullable GpuContext gpu;
    private final Query query;
    private final List<Flux<TableHandle>> inputs;
    private final Estimates estimates;
    private final Map<Integer, Feed> shared = new HashMap<>();
    private final List<Execution.Measured> measured = new ArrayList<>();

    /** Only a query without scans can do without the context. */
    Lowering(Run run, @Nullable GpuContext gpu, Query query, List<Flux<TableHandle>> inputs) {
        this.run = run;
        this.gpu = gpu;
        this.query = query;
        this.inputs = inputs;
        estimates = new Estimates(query);
    }

    /** Each operator before its inputs. */
    List<Execution.Measured> measured() {
        return measured;
    }

    Flux<TableHandle> result(Schema schema) {
        return Boundaries.leave(new Site(run, "The plan's end", new Meter()), lower(query.root(), 0), schema);
    }

    private Flux<Piece> lower(Plan plan, int depth) {
        Site site = new Site(run, plan.node().describe(), new Meter());
        measured.add(new Execution.Measured(site.name(), depth, site.meter()));
        List<Flux<Piece>> sources =
                plan.inputs().stream().map(input -> lower(input, depth + 1)).toList();
        return site.meter().measure(sources.isEmpty() ? leaf(site, plan, depth) : operator(site, plan, sources));
    }

    private Flux<Piece> leaf(Site site, Plan plan, int depth) {
        if (plan.node() instanceof Node.Input input) {
            return Boundaries.enter(site, inputs.get(input.number()), plan.schema(), "A frame's flux");
        } else if (plan.node() instanceof Node.Scan scan) {
            return Boundaries.enter(site, Scans.read(scan, requireNonNull(gpu)), plan.schema(), "A Parquet source");
        }
        int number = ((Node.Shared) plan.node()).number();
        Feed feed = shared.get(number);
        if (feed == null) {
            feed = new Feed(run.scope(), lower(query.shared().get(number), depth + 1), query.consumers(number));
            shared.put(number, feed);
        }
        return feed.read();
    }

    private Flux<Piece> operator(Site site, Plan plan, List<Flux<Piece>> sources) {
        Node node = plan.node();
        Flux<Piece> input = sources.get(0);
        if (node instanceof Node.Filter filter) {
            return RowOperators.filter(site, input, filter);
        } else if (node instanceof Node.Project project) {
            return RowOperators.project(site, input, project);
        } else if (node instanceof Node.Join join) {
            return Join.apply(
                    site,
                    new Join.Input(input, plan.input(0).schema()),
                    new Join.Input(sources.get(1), plan.input(1).schema()),
                    join,
                    plan.schema(),
                    estimates.prefersLeft(plan));
        } else if (node instanceof Node.Aggregate aggregate) {
            return Aggregation.apply(site, input, aggregate, plan.schema());
        } else if (node instanceof Node.Sort sort) {
            return Sorting.apply(site, input, sort, plan.schema());
        } else if (node instanceof Node.Limit limit) {
            return RowOperators.limit(site, input, limit.rows());
        } else if (node instanceof Node.Explode explode) {
            return RowOperators.explode(site, input, explode, plan.schema());
        } else if (node instanceof Node.SingleRow) {
            return RowOperators.singleRow(site, input, plan.schema());
        } else if (node instanceof Node.Repartition repartition) {
            return Shuffle.repartition(site, input, repartition);
        } else if (node instanceof Node.Rebatch rebatch) {
            return Batching.toRows(site, input, rebatch.rows());
        } else if (node instanceof Node.Running running) {
            return Sequential.running(site, input, running);
        } else if (node instanceof Node.Shift shift) {
            return Sequential.shift(site, input, shift, plan.schema());
        } else if (node instanceof Node.Apply apply) {
            AtomicBoolean subscribed = new AtomicBoolean();
            Flux<Piece> once = Flux.defer(() -> subscribed.getAndSet(true)
                    ? Flux.error(
                            new GpuException(
                                    "A function in a plan subscribed to its input twice. Retry or repeat the whole plan instead."))
                    : input);
            Flux<GpuTable> tables = Internals.publish(
                            Boundaries.leave(site, once, plan.input(0).schema()))
                    .transform(apply.operator());
            return Boundaries.enter(site, Internals.claim(tables), plan.schema(), "A function in a plan");
        }
        return Flux.concat(sources);
    }
}
