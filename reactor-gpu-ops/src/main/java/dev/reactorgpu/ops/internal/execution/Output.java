package dev.reactorgpu.ops.internal.execution;

import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.operator.PendingTable;
import dev.reactorgpu.ops.internal.operator.Pipelines;
import reactor.core.publisher.Flux;

/** What an operator gives its consumer, which takes it in one of the two forms. */
sealed interface Output {
    Flux<PartitionedTable> tables();

    /** For a consumer that adds stages to the rows' pipeline, or runs it. */
    Flux<PendingTable> pending();

    /** The operator whose steps run the stages: the one that added the last of them, if there is one. */
    default OperatorContext runnerOr(OperatorContext consumer) {
        return this instanceof Pending pending ? pending.context() : consumer;
    }

    record Finished(Flux<PartitionedTable> tables) implements Output {
        @Override
        public Flux<PendingTable> pending() {
            return Pipelines.of(tables);
        }
    }

    /** Takes the operator that added the last stage. */
    record Pending(OperatorContext context, Flux<PendingTable> pending) implements Output {
        @Override
        public Flux<PartitionedTable> tables() {
            return Pipelines.run(context, pending);
        }
    }
}
