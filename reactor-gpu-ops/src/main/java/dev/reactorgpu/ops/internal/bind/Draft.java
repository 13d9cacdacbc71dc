package dev.reactorgpu.ops.internal.bind;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.internal.plan.Plan;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * A plan that waits for the schemas of its sources. Drafts are told apart by identity, and one that is used twice is
 * bound once.
 */
public final class Draft {
    private static final int LONGEST_CHAIN = 1_000;

    private final Set<Source> sources;
    private final int steps;
    private final Function<Binder, Plan> binding;

    /** Where rows come from. */
    public sealed interface Source {}

    public record Files(ParquetSource parquet) implements Source {}

    /** One subscription to a flux. Without a schema, that of its first table is taken. */
    public static final class Tables implements Source {
        public final Flux<GpuTable> flux;
        public final @Nullable Schema schema;

        public Tables(Flux<GpuTable> flux, @Nullable Schema schema) {
            this.flux = flux;
            this.schema = schema;
        }
    }

    public Draft(Source source) {
        sources = Set.of(source);
        steps = 0;
        binding = binder -> binder.source(source);
    }

    /** Takes all the drafts that the binding refers to. */
    public Draft(Stream<Draft> inputs, Function<Binder, Plan> binding) {
        List<Draft> all = inputs.toList();
        steps = 1 + all.stream().mapToInt(input -> input.steps).max().orElse(0);
        sources = all.stream()
                .flatMap(input -> input.sources.stream())
                .collect(Collectors.toCollection(LinkedHashSet::new));
        this.binding = binding;
    }

    public List<Source> sources() {
        return List.copyOf(sources);
    }

    /** Checks all names and types. */
    public Plan bind(Map<Source, Plan> leaves) {
        if (steps > LONGEST_CHAIN) {
            throw new GpuException("A plan can have " + LONGEST_CHAIN + " steps in a row, but this one has " + steps
                    + ". Give one step several columns or conditions, or write a result and scan it.");
        }
        return new Binder(leaves).bind(this);
    }

    Plan bind(Binder binder) {
        return binding.apply(binder);
    }
}
