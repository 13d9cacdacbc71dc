package dev.reactorgpu.spark.internal.block;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.Failures;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Operator;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowCopier;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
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

    /** Gives the tables that the blocks were cut from, unless they are larger than this context's usual size. It reads on the thread that requests them. */
    public static Flux<GpuTable> asWritten(BlockSource source, Schema schema, Engine engine) {
        return groups(source, engine, Block::continued)
                .map(group -> Internals.publish(
                        Failures.guarded("Reading " + ORIGIN, () -> table(group, source, schema, engine))));
    }

    /** Gives each stored block alone, and the others up to the usual size of a table. It iterates on the thread that requests them. */
    public static Flux<Group> groups(Iterable<Block> blocks, Engine engine) {
        return groups(blocks, engine, block -> true);
    }

    private static Flux<Group> groups(Iterable<Block> blocks, Engine engine, Predicate<Block> joinsNext) {
        return Flux.generate(
                () -> new Grouping(blocks.iterator(), engine.batchBytes(), joinsNext), (grouping, sink) -> {
                    List<Block> next = Failures.guarded("Reading " + ORIGIN, grouping::next);
                    if (next.isEmpty()) {
                        sink.complete();
                    } else {
                        sink.next(new Group(next));
                    }
                    return grouping;
                });
    }

    private static final class Grouping {
        private final Iterator<Block> rest;
        private final long mostBytes;
        private final Predicate<Block> joinsNext;
        private @Nullable Block waiting;

        Grouping(Iterator<Block> rest, long mostBytes, Predicate<Block> joinsNext) {
            this.rest = rest;
            this.mostBytes = mostBytes;
            this.joinsNext = joinsNext;
        }

        List<Block> next() {
            List<Block> group = new ArrayList<>();
            for (long bytes = 0; bytes < mostBytes && (waiting != null || rest.hasNext()); ) {
                Block block = waiting != null ? waiting : rest.next();
                waiting = null;
                if (block.stored() && !group.isEmpty()) {
                    waiting = block;
                    break;
                }
                group.add(block);
                bytes += block.bytes();
                if (block.stored() || !joinsNext.test(block)) {
                    break;
                }
            }
            return group;
        }
    }

    /** Reads the groups on I/O threads, and emits them in order. */
    public static Flux<TableHandle> read(Flux<Group> groups, BlockSource source, Schema schema, Engine engine) {
        Operator<Group, TableHandle> reading =
                group -> List.of((HostTask<TableHandle>) () -> Result.of(table(group, source, schema, engine)));
        return Stages.apply(groups, Stages.Options.named("Reading " + ORIGIN), () -> reading);
    }

    private static TableHandle table(Group group, BlockSource source, Schema schema, Engine engine) {
        Resource hold = engine.hold();
        try (hold) {
            engine.requireOpen();
            Block first = group.blocks.get(0);
            return first.stored()
                    ? engine.adoptForTransfer(memory -> first.open(schema, source, memory), schema, ORIGIN)
                    : engine.adopt(join(group.blocks, schema, engine.hostAllocator()), schema, ORIGIN);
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
