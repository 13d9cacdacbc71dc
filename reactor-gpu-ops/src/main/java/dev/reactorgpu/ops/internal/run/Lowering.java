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
import dev.reactorgpu.ops.internal.operator.KeySummary;
import dev.reactorgpu.ops.internal.operator.RowOperators;
import dev.reactorgpu.ops.internal.operator.Sequential;
import dev.reactorgpu.ops.internal.operator.Shuffle;
import dev.reactorgpu.ops.internal.operator.Sorting;
import dev.reactorgpu.ops.internal.plan.Estimates;
import dev.reactorgpu.ops.internal.plan.KeyRoutes;
import dev.reactorgpu.ops.internal.plan.Node;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.Query;
import dev.reactorgpu.ops.internal.plan.SharedScans;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Makes the operators of one run of a query. */
final class Lowering {
    /** Scans that are read once for several consumers may fill this part of the budget. */
    private static final double SHARED_SCANS = 0.25;
    /** A join's side that scans at most this part of a batch ends so soon that the other can wait for its keys. */
    private static final double BRIEF_SCAN = 1.0 / 16;

    private final Run run;
    private final @Nullable GpuContext gpu;
    private final Query query;
    private final List<Flux<TableHandle>> inputs;
    private final Estimates estimates;
    private final RuntimeFilters filters = new RuntimeFilters();
    private final Map<Integer, Feed> shared = new HashMap<>();
    private final List<Execution.Measured> measured = new ArrayList<>();

    /** Only a query without scans can do without the context. */
    Lowering(Run run, @Nullable GpuContext gpu, Query query, List<Flux<TableHandle>> inputs) {
        this.run = run;
        this.gpu = gpu;
        Set<Plan> sparing = sparingScans(query);
        this.query =
                SharedScans.apply(query, SHARED_SCANS * run.engine().semaphore().limit(), sparing::contains);
        this.inputs = inputs;
        estimates = new Estimates(this.query);
    }

    /** The scans that may well stop early, or skip most row groups by the keys of a small table. */
    private Set<Plan> sparingScans(Query written) {
        Estimates sizes = new Estimates(written);
        Set<Plan> scans = Collections.newSetFromMap(new IdentityHashMap<>());
        written.walk().forEach(plan -> {
            if (plan.node() instanceof Node.Limit) {
                plan.walk().forEach(scans::add);
            }
            for (int side = 0; plan.node() instanceof Node.Join && side < 2; side++) {
                if (isBrief(plan.input(1 - side), sizes)) {
                    KeyRoutes.below(plan, side).forEach(route -> scans.add(route.scan()));
                }
            }
        });
        return scans;
    }

    private boolean isBrief(Plan plan, Estimates sizes) {
        return sizes.scannedBytes(plan) <= BRIEF_SCAN * run.batchBytes();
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
        if (plan.node() instanceof Node.Join join) {
            return site.meter()
                    .measure(Join.apply(
                            site,
                            side(plan, 0, depth),
                            side(plan, 1, depth),
                            join,
                            plan.schema(),
                            estimates.prefersLeft(plan)));
        }
        List<Flux<Piece>> sources =
                plan.inputs().stream().map(input -> lower(input, depth + 1)).toList();
        return site.meter().measure(sources.isEmpty() ? leaf(site, plan, depth) : operator(site, plan, sources));
    }

    private Join.Input side(Plan join, int side, int depth) {
        Map<Integer, Consumer<KeySummary>> listeners = filters.listeners(join, side);
        Plan input = join.input(side);
        boolean waits = !listeners.isEmpty() && isBrief(join.input(1 - side), estimates) && !isBrief(input, estimates);
        return new Join.Input(lower(input, depth + 1), input.schema(), listeners, waits);
    }

    private Flux<Piece> leaf(Site site, Plan plan, int depth) {
        if (plan.node() instanceof Node.Input input) {
            return Boundaries.enter(site, inputs.get(input.number()), plan.schema(), "A frame's flux");
        } else if (plan.node() instanceof Node.Scan scan) {
            return Boundaries.enter(
                    site, Scans.read(scan, requireNonNull(gpu), filters.take(plan)), plan.schema(), "A Parquet source");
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
