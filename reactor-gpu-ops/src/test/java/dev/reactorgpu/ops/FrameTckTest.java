package dev.reactorgpu.ops;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.TablesVerification;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

public class FrameTckTest extends TablesVerification {

    /** A plan always emits a table, so there is no plan of no elements. */
    @Override
    public Publisher<GpuTable> createPublisher(long elements) {
        Frame plan = Frame.from(Numbers.tables(rig, elements, 2), Numbers.SCHEMA)
                .filter(Expr.col("n").mod(2).eq(0));
        return elements == 0
                ? Flux.empty()
                : rig.stoppable(plan.toFlux(rig.gpu)).doOnNext(GpuTable::close);
    }

    @Override
    public Publisher<GpuTable> createFailedPublisher() {
        return Flux.<GpuTable>error(new IllegalStateException()).transform(Relational.distinct());
    }
}
