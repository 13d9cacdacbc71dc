package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.flow.Operator;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.exec.Part;
import dev.reactorgpu.ops.internal.exec.Piece;
import dev.reactorgpu.ops.internal.exec.Site;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Changes the sizes of pieces, and keeps the order of the rows. */
public final class Batching {
    private Batching() {}

    /** Gives each piece but the last exactly this many rows. */
    public static Flux<Piece> toRows(Site site, Flux<Piece> input, int rows) {
        return Stages.apply(input, Stages.Options.named(site.name()), () -> new Gathering(site) {
            private int filled;

            @Override
            public List<Task<Piece>> accept(Piece piece) {
                List<Task<Piece>> tasks = new ArrayList<>();
                try (piece) {
                    for (int from = 0; from < piece.rows(); ) {
                        int count = Math.min(rows - filled, piece.rows() - from);
                        add(site.run().share(piece), from, from + count);
                        from += count;
                        filled = (filled + count) % rows;
                        tasks.addAll(filled == 0 ? finish() : List.of());
                    }
                }
                return tasks;
            }
        });
    }

    /** Joins neighbouring pieces of one partition for as long as they stay within this many bytes. */
    public static Flux<Piece> coalesce(Site site, Flux<Piece> input, long bytes) {
        return Stages.apply(input, Stages.Options.named(site.name()), () -> new Gathering(site) {
            private long filled;
            private @Nullable Part part;

            @Override
            public List<Task<Piece>> accept(Piece piece) {
                boolean fits = filled + piece.bytes() <= bytes && Objects.equals(part, piece.part());
                List<Task<Piece>> tasks = fits ? List.of() : finish();
                filled = (fits ? filled : 0) + piece.bytes();
                part = piece.part();
                add(piece, 0, piece.rows());
                return tasks;
            }
        });
    }

    /** Emits the pieces, with small ones joined. */
    static Flux<Piece> replay(Site site, List<Piece> pieces) {
        return pieces.size() < 2
                ? Flux.fromIterable(pieces)
                : coalesce(site, Flux.fromIterable(pieces), site.run().batchBytes());
    }

    /** Cuts up the pieces that are far larger than a source would make them. */
    public static Flux<Piece> bound(Site site, Flux<Piece> input) {
        return site.stage(
                input,
                Stages.WINDOW,
                true,
                piece -> List.of(
                        piece.bytes() <= 3 * site.run().batchBytes()
                                ? Site.passing(piece)
                                : site.mapping(
                                        piece, piece.bytes(), (work, rows, part) -> work.emitBounded(rows, part))));
    }

    private record Range(Piece piece, int from, int to) {}

    /** Collects ranges of rows, and makes one piece of them at each {@link #finish}. */
    private abstract static class Gathering implements Operator<Piece, Piece> {
        private final Site site;
        private final List<Range> pending = new ArrayList<>();

        Gathering(Site site) {
            this.site = site;
        }

        void add(Piece piece, int from, int to) {
            pending.add(new Range(piece, from, to));
        }

        @Override
        public List<Task<Piece>> finish() {
            List<Range> ranges = List.copyOf(pending);
            pending.clear();
            return ranges.isEmpty() ? List.of() : List.of(join(ranges));
        }

        private Task<Piece> join(List<Range> ranges) {
            List<Piece> pieces = ranges.stream().map(Range::piece).toList();
            Piece first = pieces.get(0);
            if (ranges.size() == 1 && ranges.get(0).to - ranges.get(0).from == first.rows()) {
                return Site.passing(first);
            }
            Part part = Piece.commonPart(pieces);
            long bytes = ranges.stream()
                    .mapToLong(range -> range.piece.bytes() * (range.to - range.from) / range.piece.rows())
                    .sum();
            return site.task(
                    pieces,
                    bytes,
                    work -> Result.of(work.keep(
                            work.concatenate(ranges.stream()
                                    .map(range -> work.open(range.piece).slice(range.from, range.to))
                                    .toList()),
                            part)));
        }

        @Override
        public void close() {
            Owned.closeAll(pending.stream().map(Range::piece).toList());
        }
    }
}
