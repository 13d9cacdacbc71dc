package dev.reactorgpu.internal.spill;

import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.arrow.memory.ArrowBuf;

/** One kind of host memory, and how much of it tables may take. */
record HostTier(HostBudget budget, LongFunction<ArrowBuf> memory) {
    /** Takes ownership of a table that was made in this tier's memory, and of the claim. */
    Table hold(HostTable table, Resource claim) {
        return new Table(this, table, claim);
    }

    /** Holds the copy that a table makes of itself. It takes ownership of the claim, also when it fails. */
    Table holdCopy(Function<LongFunction<ArrowBuf>, HostTable> copy, Resource claim) {
        try (Owned owned = new Owned()) {
            owned.add(claim);
            return owned.handOver(hold(copy.apply(memory), claim));
        }
    }

    record Table(HostTier tier, HostTable table, Resource claim) implements Spilled {
        @Override
        public HostTable copy(LongFunction<ArrowBuf> memory) {
            return table.copy(memory);
        }

        @Override
        public <T> T read(Function<HostTable, T> reader) {
            return reader.apply(table);
        }

        @Override
        public long bytes() {
            return table.bytes();
        }

        @Override
        public void close() {
            table.close();
            claim.close();
        }
    }
}
