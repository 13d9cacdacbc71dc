package dev.reactorgpu;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.host.ArrowImport;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.Types;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;

/** A function on Arrow vectors in host memory. It works on both backends; on the GPU each batch is copied both ways. */
@FunctionalInterface
public interface ArrowFunction extends TableFunction {
    /**
     * Runs on a stream's thread. It borrows {@code input}, a private copy that it may change. The library copies and
     * closes the result, which may be {@code input} or share its vectors. Allocate from {@link Step#allocator()}.
     */
    VectorSchemaRoot apply(VectorSchemaRoot input, Step step) throws Exception;

    @Override
    default GpuTable applyTo(GpuTable input, Step step) throws Exception {
        try (VectorSchemaRoot vectors = input.toArrow(step.allocator());
                VectorSchemaRoot result = requireNonNull(apply(vectors, step), "The function returned null")) {
            StepContext context = step.context();
            Schema schema = Types.normalize(result.getSchema());
            try (HostTable rows =
                    ArrowImport.copy(result, schema, context.engine().hostAllocator())) {
                return new GpuTable(context.emit(context.backend().upload(rows, schema), schema));
            }
        }
    }
}
