package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.ops.internal.exec.Columns;
import dev.reactorgpu.ops.internal.exec.Feed;
import dev.reactorgpu.ops.internal.exec.Part;
import dev.reactorgpu.ops.internal.exec.Piece;
import dev.reactorgpu.ops.internal.exec.Site;
import dev.reactorgpu.ops.internal.plan.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Sorts pieces into buckets by a hash of their keys. The buckets can spill.
 *
 * @param level the seed: 0 for an operator's input, and one more each time that a bucket is split again
 */
public record Shuffle(List<String> keys, int count, int level) {
    static final int USUAL_COUNT = 16;

    /** A piece on its way to a bucket. */
    record Routed(int bucket, Piece piece) implements Resource {
        static List<Routed> all(Map<Integer, Piece> pieces) {
            return pieces.entrySet().stream()
                    .map(entry -> new Routed(entry.getKey(), entry.getValue()))
                    .toList();
        }

        static Mono<List<List<Piece>>> collect(Flux<Routed> routed, int count) {
            return routed.collect(
                    () -> Stream.<List<Piece>>generate(ArrayList::new)
                            .limit(count)
                            .toList(),
                    (buckets, next) -> buckets.get(next.bucket).add(next.piece));
        }

        @Override
        public void close() {
            piece.close();
        }
    }

    public static Flux<Piece> repartition(Site site, Flux<Piece> input, Node.Repartition node) {
        return new Shuffle(node.keys(), node.count(), 0)
                .apply(site, input)
                .flatMapMany(Flux::fromIterable)
                .concatMap(bucket -> Batching.replay(site, bucket));
    }

    /** The partition of the first piece, if later ones may well be partitioned alike. */
    static Optional<Part> firstPart(Feed feed, int level) {
        return Optional.ofNullable(level == 0 ? feed.first() : null).map(Piece::part);
    }

    Mono<List<List<Piece>>> apply(Site site, Flux<Piece> input) {
        Flux<Piece> batches = Batching.coalesce(site, input, site.run().batchBytes());
        return Routed.collect(site.stage(batches, Stages.WINDOW, false, piece -> List.of(route(site, piece))), count);
    }

    private Task<Routed> route(Site site, Piece piece) {
        Part known = piece.part();
        if (level == 0 && known != null && known.count() == count && known.isBy(keys)) {
            site.meter().chose("kept the input's partitions");
            return Site.passing(new Routed(known.index(), piece));
        }
        site.meter().chose(level == 0 ? "shuffled" : "split partitions again");
        return site.mapping(piece, 2 * piece.bytes() + 16L * piece.rows(), (work, rows, part) -> {
            Columns.Bucketed buckets = rows.byHash(keys, count, level);
            return Routed.all(work.split(
                    buckets.rows(), buckets.bounds(), index -> level == 0 ? Part.of(keys, count, index) : part));
        });
    }
}
