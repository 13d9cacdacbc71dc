package dev.reactorgpu.ops.internal.source;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import java.util.List;
import reactor.core.publisher.Flux;

/** Reads rows of a snapshot again, by the ids that a scan of it gave. */
public interface RowFetcher {
    /** The label of the column of ids, which are int64. */
    String ID = "$row";

    /** How many scattered rows it takes before fetching them saves little over a scan. */
    long mostRows();

    /** Emits each of these rows once, in any order, and perhaps other rows of the snapshot too. The subscriber owns the tables. */
    Flux<TableHandle> fetch(Engine engine, List<String> columns, long[] ids);
}
