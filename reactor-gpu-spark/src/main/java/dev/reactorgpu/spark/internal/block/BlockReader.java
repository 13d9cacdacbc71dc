package dev.reactorgpu.spark.internal.block;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.Failures;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowCopier;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Threads;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;

/** Makes tables of blocks. They wait on the host until a step needs them. */
public final class BlockReader {
    private static final String ORIGIN = "an exchange";

    private BlockReader() {}

    /** Neighbouring blocks that become one table. */
    public record Group(List<Block> blocks) implements Resource {
        @Override
        public void close() {}
    }

    /** Gives the tables that blocks on the heap were cut from, unless they are larger than this context's usual size. It reads on the thread that requests them. */
    public static Flux<GpuTable> asWritten(BlockSource source, Schema schema, Engine engine) {
        return groups(source, engine, Block::continued)
                .map(group -> Internals.publish(
                        Failures.guarded("Reading " + ORIGIN, () -> table(group.blocks, source, schema, engine))));
    }

    /** Groups blocks up to the usual size of a table. It iterates on the thread that requests them. */
    public static Flux<Group> groups(Iterable<Block> blocks, Engine engine) {
        return groups(blocks, engine, block -> true);
    }

    private static Flux<Group> groups(Iterable<Block> blocks, Engine engine, Predicate<Block> joinsNext) {
        return Flux.generate(blocks::iterator, (rest, sink) -> {
            List<Block> group = Failures.guarded("Reading " + ORIGIN, () -> next(rest, engine.batchBytes(), joinsNext));
            if (group.isEmpty()) {
                sink.complete();
            } else {
                sink.next(new Group(group));
            }
            return rest;
        });
    }

    private static List<Block> next(Iterator<Block> rest, long mostBytes, Predicate<Block> joinsNext) {
        List<Block> group = new ArrayList<>();
        boolean joins = true;
        for (long bytes = 0; joins && bytes < mostBytes && rest.hasNext(); ) {
            Block block = rest.next();
            group.add(block);
            bytes += block.bytes();
            joins = joinsNext.test(block);
        }
        return group;
    }

    /** Gives a table for each stored block and one for each run of the others, in order. It reads them side by side, and {@code adopt} takes each over. */
    public static <T> List<T> read(
            Group group, BlockSource source, Schema schema, Engine engine, Function<TableHandle, T> adopt) {
        List<List<Block>> parts = new ArrayList<>();
        boolean inRun = false;
        for (Block block : group.blocks) {
            if (block.stored() || !inRun) {
                parts.add(new ArrayList<>());
            }
            parts.get(parts.size() - 1).add(block);
            inRun = !block.stored();
        }
        return Parallel.map(parts, Threads.cores(), part -> adopt.apply(table(part, source, schema, engine)));
    }

    private static TableHandle table(List<Block> blocks, BlockSource source, Schema schema, Engine engine) {
        Resource hold = engine.hold();
        try (hold) {
            engine.requireOpen();
            Block first = blocks.get(0);
            return first.stored()
                    ? engine.adoptForTransfer(memory -> first.open(schema, source, memory), schema, ORIGIN)
                    : engine.adopt(join(blocks, schema, engine.hostAllocator()), schema, ORIGIN);
        }
    }

    /** Makes one table of some blocks that are not stored. The caller owns it. */
    public static HostTable join(List<Block> blocks, Schema schema, BufferAllocator allocator) {
        try (Owned owned = new Owned()) {
            List<HostTable> parts = blocks.stream()
                    .map(block -> owned.add(block.open(schema, BlockSource.of(blocks), allocator::buffer)))
                    .toList();
            return parts.size() == 1
                    ? owned.handOver(parts.get(0))
                    : RowCopier.copy(parts, part -> RowRanges.of(0, part.rows()), allocator);
        }
    }
}
