package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.internal.expr.Schemas;
import dev.reactorgpu.ops.internal.expr.Term;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;

/** Reads a source once for several scans of the same row groups and much the same columns, where memory can hold it. */
public final class SharedScans {
    /** The scans together must decode at least this many times what the one scan does. */
    private static final double LEAST_GAIN = 1.5;

    private record Rows(ParquetSource source, Set<Term> hints) {
        static Rows of(Node.Scan scan) {
            return new Rows(scan.source(), Set.copyOf(scan.hints()));
        }
    }

    private final Map<Rows, Plan> references = new HashMap<>();
    private final Predicate<Plan> staysAlone;

    private SharedScans(Predicate<Plan> staysAlone) {
        this.staysAlone = staysAlone;
    }

    /**
     * The new shared plans come after the query's own.
     *
     * @param room the most bytes that may wait for slower consumers
     * @param staysAlone the scans that may read far less on their own
     */
    public static Query apply(Query query, double room, Predicate<Plan> staysAlone) {
        Map<Rows, List<Node.Scan>> groups = new LinkedHashMap<>();
        query.walk()
                .filter(plan -> plan.node() instanceof Node.Scan && !staysAlone.test(plan))
                .map(plan -> (Node.Scan) plan.node())
                .forEach(scan -> groups.computeIfAbsent(Rows.of(scan), rows -> new ArrayList<>())
                        .add(scan));
        SharedScans sharing = new SharedScans(staysAlone);
        List<Plan> added = new ArrayList<>();
        double left = room;
        for (List<Node.Scan> scans : groups.values()) {
            Schema all = new Schema(scans.stream()
                    .flatMap(scan -> scan.columns().getFields().stream())
                    .distinct()
                    .toList());
            long apart = scans.stream()
                    .mapToLong(scan -> Schemas.rowBytes(scan.columns()))
                    .sum();
            Node.Scan first = scans.get(0);
            double bytes = first.rows() * Schemas.rowBytes(all);
            if (apart >= LEAST_GAIN * Schemas.rowBytes(all) && bytes <= left) {
                left -= bytes;
                sharing.references.put(
                        Rows.of(first), Plan.of(new Node.Shared(query.shared().size() + added.size(), all)));
                added.add(Plan.of(first.withColumns(all)));
            }
        }
        return added.isEmpty()
                ? query
                : new Query(
                        sharing.replace(query.root()),
                        Stream.concat(query.shared().stream().map(sharing::replace), added.stream())
                                .toList());
    }

    private Plan replace(Plan plan) {
        if (!(plan.node() instanceof Node.Scan scan)) {
            return plan.mapInputs(this::replace);
        }
        Plan reference = staysAlone.test(plan) ? null : references.get(Rows.of(scan));
        return reference == null ? plan : reference.select(plan.names());
    }
}
