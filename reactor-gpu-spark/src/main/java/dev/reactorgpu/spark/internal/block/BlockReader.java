package dev.reactorgpu.spark.internal.block;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.flow.Failures;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowCopier;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Owned;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;

/** Makes tables of blocks, on the thread that requests them. They wait on the host until a step needs them. */
public final class BlockReader {
    private BlockReader() {}

    /** Joins blocks into tables of the usual size. */
    public static Flux<GpuTable> joined(Supplier<Iterator<Block>> blocks, Schema schema, Engine engine) {
        return read(blocks, schema, engine, block -> true);
    }

    /** Gives the tables that the blocks were cut from, unless they are larger than this context's usual size. */
    public static Flux<GpuTable> asWritten(Supplier<Iterator<Block>> blocks, Schema schema, Engine engine) {
        return read(blocks, schema, engine, Block::isContinued);
    }

    private static Flux<GpuTable> read(
            Supplier<Iterator<Block>> blocks, Schema schema, Engine engine, Predicate<Block> joinsNext) {
        return Flux.generate(blocks::get, (rest, sink) -> {
            if (rest.hasNext()) {
                sink.next(Failures.guarded("Reading an exchange", () -> next(rest, schema, engine, joinsNext)));
            } else {
                sink.complete();
            }
            return rest;
        });
    }

    private static GpuTable next(Iterator<Block> blocks, Schema schema, Engine engine, Predicate<Block> joinsNext) {
        try (Owned owned = new Owned()) {
            owned.add(engine.hold());
            engine.requireOpen();
            List<HostTable> parts = new ArrayList<>();
            long bytes = 0;
            Block block;
            do {
                block = blocks.next();
                parts.add(owned.add(block.open(schema, engine.hostAllocator())));
                bytes += block.bytes().length;
            } while (bytes < engine.batchBytes() && joinsNext.test(block) && blocks.hasNext());
            HostTable table = parts.size() == 1
                    ? new HostTable(
                            block.rows(),
                            parts.get(0).columns().stream()
                                    .map(HostColumn::retain)
                                    .toList())
                    : RowCopier.copy(parts, part -> RowRanges.of(0, part.rows()), engine.hostAllocator());
            return Internals.publish(engine.adopt(table, schema, "an exchange"));
        }
    }
}
