package dev.reactorgpu.io;

import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.testing.Rig;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The first column of a read, and what it added to each counter. */
record CountedRead(List<Long> ids, Map<Counter, Long> counts) {
    static CountedRead of(Rig rig, ParquetSource source, ParquetFilter filter) {
        return of(rig, () -> rig.rows(source.filter(filter).read(rig.gpu)));
    }

    static CountedRead of(Rig rig, Supplier<List<List<Object>>> read) {
        Map<Counter, Long> counts = new EnumMap<>(Counter.class);
        for (Counter counter : Counter.values()) {
            counts.put(counter, total(rig, counter));
        }
        List<Long> ids = read.get().stream().map(row -> (Long) row.get(0)).toList();
        counts.replaceAll((counter, before) -> total(rig, counter) - before);
        return new CountedRead(ids, counts);
    }

    static long total(Rig rig, Counter counter) {
        return Internals.engine(rig.gpu).counters().get(counter);
    }

    long count(Counter counter) {
        return counts.get(counter);
    }
}
