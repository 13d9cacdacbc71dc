package dev.reactorgpu.cli;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.sql.SqlContext;
import java.util.ArrayList;
import java.util.List;
import reactor.core.publisher.Mono;

/** Runs queries for people to read their results. */
record SqlPrinter(SqlContext sql, GpuContext gpu, int mostRows) {
    /** The lines of a table, or of a plan for EXPLAIN. */
    Mono<List<String>> lines(String statement) {
        Frame frame = sql.query(statement);
        if (SqlScript.isExplain(statement)) {
            return frame.toFlux(gpu)
                    .as(GpuFlux.rows())
                    .map(row -> String.valueOf(row.get(0)))
                    .collectList();
        }
        return frame.show(gpu, mostRows + 1).map(text -> {
            List<String> lines = new ArrayList<>(text.lines().toList());
            if (lines.size() > mostRows + 1) {
                lines.set(mostRows + 1, "(Only the first " + mostRows + " rows. --rows shows more.)");
            }
            return lines;
        });
    }
}
