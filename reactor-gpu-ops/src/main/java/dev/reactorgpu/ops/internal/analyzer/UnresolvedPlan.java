package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableSource;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A plan that waits for the schemas of its sources. They are told apart by identity, and one that is used twice is analysed once. */
public final class UnresolvedPlan {
    private static final int LONGEST_CHAIN = 1_000;

    private final Set<TableSource> sources;
    private final int steps;
    private final boolean sorts;
    private final boolean streamsAsPlanned;
    final List<UnresolvedPlan> inputs;
    final Function<Analyzer, Plan> analysis;

    /** The step as the user wrote it, for errors. */
    final @Nullable String name;

    final Streaming streaming;

    public UnresolvedPlan(TableSource source) {
        sources = Set.of(source);
        steps = 0;
        sorts = false;
        streamsAsPlanned = false;
        inputs = List.of();
        name = null;
        streaming = Streaming.WAITS;
        analysis = analyzer -> analyzer.scan(source);
    }

    /** Takes all the plans that the analysis refers to. */
    public UnresolvedPlan(Stream<UnresolvedPlan> inputs, Function<Analyzer, Plan> analysis) {
        this(inputs, analysis, false);
    }

    /** The same, for a step that may be a sort or a top. */
    public UnresolvedPlan(Stream<UnresolvedPlan> inputs, Function<Analyzer, Plan> analysis, boolean sorts) {
        List<UnresolvedPlan> all = inputs.toList();
        this.sorts = sorts || all.stream().anyMatch(UnresolvedPlan::sorts);
        streamsAsPlanned = all.stream().anyMatch(UnresolvedPlan::streamsAsPlanned);
        steps = 1 + all.stream().mapToInt(input -> input.steps).max().orElse(0);
        sources = all.size() == 1
                ? all.get(0).sources
                : all.stream()
                        .flatMap(input -> input.sources.stream())
                        .collect(Collectors.toCollection(LinkedHashSet::new));
        this.inputs = all;
        this.analysis = analysis;
        name = null;
        streaming = Streaming.WAITS;
    }

    private UnresolvedPlan(UnresolvedPlan other, @Nullable String name, Streaming streaming) {
        sources = other.sources;
        steps = other.steps;
        sorts = other.sorts;
        streamsAsPlanned = other.streamsAsPlanned || streaming == Streaming.AS_PLANNED;
        inputs = other.inputs;
        analysis = other.analysis;
        this.name = name;
        this.streaming = streaming;
    }

    /** A copy whose last step has this name in errors. */
    public UnresolvedPlan named(String step) {
        return new UnresolvedPlan(this, step, streaming);
    }

    /** A copy whose last step does this with endless inputs. Unless told, a step waits for their end. */
    public UnresolvedPlan streaming(Streaming kind) {
        return new UnresolvedPlan(this, name, kind);
    }

    /** Whether some step is a sort or a top. */
    public boolean sorts() {
        return sorts;
    }

    /** Whether some step is {@link Streaming#AS_PLANNED}. */
    public boolean streamsAsPlanned() {
        return streamsAsPlanned;
    }

    public List<TableSource> sources() {
        return List.copyOf(sources);
    }

    /** Checks all names and types. The labels of the result's columns are their names. */
    public Plan analyze(Map<TableSource, TableSnapshot> snapshots) {
        return analyze(snapshots, Parameters.refused());
    }

    /** The same, for a plan that may have parameters. */
    public Plan analyze(Map<TableSource, TableSnapshot> snapshots, Parameters parameters) {
        if (steps > LONGEST_CHAIN) {
            throw new GpuException("A plan can have " + LONGEST_CHAIN + " steps in a row, but this one has " + steps
                    + ". Give one step several columns or conditions, or write a result and scan it.");
        }
        Plan plan = new Analyzer(snapshots, parameters).analyze(this);
        parameters.finish();
        return plan;
    }
}
