package dev.reactorgpu.spark.internal.task;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowCopier;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.ops.internal.exec.Columns;
import dev.reactorgpu.ops.internal.exec.Meter;
import dev.reactorgpu.ops.internal.exec.Piece;
import dev.reactorgpu.ops.internal.exec.Run;
import dev.reactorgpu.ops.internal.exec.Site;
import dev.reactorgpu.ops.internal.exec.Work;
import dev.reactorgpu.ops.internal.expr.Schemas;
import dev.reactorgpu.spark.internal.stage.Routing;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import reactor.core.publisher.Flux;

/** Arranges each table's rows by bucket, on the device. */
final class Router {
    /** Operators split with the seeds from 0 on, and would find all of a task's rows in few buckets if they shared one. */
    private static final int SEED = 1009;

    private static final int TABLES_AHEAD = 4;

    private Router() {}

    /** @param bounds where each bucket's rows begin, and then the row count */
    record Arranged(Piece piece, int[] bounds) implements Resource {
        @Override
        public void close() {
            piece.close();
        }
    }

    /** A routing that does not look at the rows leaves each table as one bucket. */
    static Flux<Arranged> arrange(Flux<GpuTable> tables, Routing routing, Run run) {
        Site site = new Site(run, "An exchange, " + routing.describe(), new Meter());
        return site.stage(Internals.claim(tables).map(site::adopt), TABLES_AHEAD, true, piece -> {
            if (piece.rows() > 0 && routing instanceof Routing.ByHash hash) {
                return List.of(site.mapping(piece, room(piece), (work, rows, part) -> List.of(byHash(rows, hash))));
            } else if (piece.rows() > 0 && routing instanceof Routing.ByRange range) {
                return List.of(
                        site.mapping(piece, room(piece), (work, rows, part) -> List.of(byRange(rows, range, run))));
            }
            return List.of(Site.passing(new Arranged(piece, new int[] {0, piece.rows()})));
        });
    }

    private static long room(Piece piece) {
        return 2 * piece.bytes() + 16L * piece.rows();
    }

    private static Arranged byHash(Columns rows, Routing.ByHash routing) {
        for (Field key : Schemas.select(rows.schema(), routing.keys()).getFields()) {
            if (!key.getChildren().isEmpty()) {
                throw new GpuException(
                        "Column \"" + key.getName() + "\" is " + Types.describe(key) + ", which cannot be a key.");
            }
        }
        Columns.Bucketed buckets = rows.byHash(routing.keys(), routing.count(), SEED);
        return new Arranged(rows.work().keep(buckets.rows(), null), buckets.bounds());
    }

    private static Arranged byRange(Columns rows, Routing.ByRange routing, Run run) {
        Work work = rows.work();
        Columns sorted = rows.gather(rows.sortOrder(routing.keys(), routing.orders()));
        Columns keys = sorted.select(routing.keys());
        try (Owned owned = new Owned()) {
            BufferAllocator allocator = run.engine().hostAllocator();
            List<HostTable> parts = routing.cuts().stream()
                    .map(block -> owned.add(block.open(keys.schema(), allocator)))
                    .toList();
            HostTable all = owned.add(RowCopier.copy(parts, part -> RowRanges.of(0, part.rows()), allocator));
            Columns cuts = work.own(run.engine().backend().upload(all, keys.schema()), keys.schema());
            IntStream starts = IntStream.of(work.kernels().search(keys.typed(), cuts.batch(), routing.orders(), false));
            int[] bounds = IntStream.concat(IntStream.of(0), IntStream.concat(starts, IntStream.of(rows.rows())))
                    .toArray();
            return new Arranged(work.keep(sorted, null), bounds);
        }
    }
}
