package dev.reactorgpu.spring.web;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.internal.host.Types;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * Says how one HTTP body is read as tables, as in {@code body.transform(TableBody.defaults().unlimited())}. It is immutable. Apply it
 * once and directly to the body, since the nearest one decides for every body that is read upstream of it.
 */
public final class TableBody implements Function<Flux<GpuTable>, Flux<GpuTable>> {
    private static final TableBody DEFAULTS = new TableBody(null, false);

    final @Nullable Schema declared;
    final boolean isUnlimited;

    private TableBody(@Nullable Schema declared, boolean isUnlimited) {
        this.declared = declared;
        this.isUnlimited = isUnlimited;
    }

    /** The body's own columns, within the limits of {@code reactor-gpu.web.*}. */
    public static TableBody defaults() {
        return DEFAULTS;
    }

    /**
     * Declares the columns, as for a source of files. Others are left out, and missing ones are null. JSON lines are parsed as these
     * types, and Arrow's columns are widened to them.
     */
    public TableBody schema(Schema schema) {
        return new TableBody(Types.normalize(schema), isUnlimited);
    }

    /**
     * Lifts {@code max-request-size} for this body. The limit for each batch or line, and the stall timeout, still hold. Such a body
     * may yet end, so it is not marked with {@link dev.reactorgpu.GpuFlux#endless()}.
     */
    public TableBody unlimited() {
        return new TableBody(declared, true);
    }

    @Override
    public Flux<GpuTable> apply(Flux<GpuTable> body) {
        return body.contextWrite(context -> context.put(TableBody.class, this));
    }
}
