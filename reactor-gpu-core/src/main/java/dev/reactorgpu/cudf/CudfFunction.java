package dev.reactorgpu.cudf;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.Table;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.Step;
import dev.reactorgpu.TableFunction;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.cudf.CudfBatch;
import dev.reactorgpu.internal.cudf.CudfTypes;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.host.Types;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * A function on JCudf's {@link Table}. It needs the GPU backend.
 *
 * <p>Most types are what cuDF would choose. Binary, fixed-size binary and 256-bit decimals are {@code STRING}, float16 is
 * {@code UINT16}, a time of day is an integer, a map is a list of structs, and a decimal has the narrowest cuDF type for
 * its precision.
 */
@FunctionalInterface
public interface CudfFunction extends TableFunction {
    /**
     * Runs on a stream's thread, so JCudf calls use that stream. It borrows {@code input} and must not change its
     * memory. The library closes the result, which may be {@code input} or share its columns.
     */
    Table apply(Table input, Step step) throws Exception;

    /** The names and types of the result, which cuDF does not keep. By default they are the input's. */
    default Schema outputSchema(Schema input) {
        return input;
    }

    @Override
    default GpuTable applyTo(GpuTable input, Step step) throws Exception {
        StepContext context = Internals.context(step);
        if (!context.backend().isGpu()) {
            throw new GpuException("A CudfFunction needs the GPU backend, but this context runs on the CPU.");
        }
        Schema schema = Types.normalize(outputSchema(input.schema()));
        Table table = context.temporary(CudfBatch.tableOf(Internals.batch(input)));
        Table result = requireNonNull(apply(table, step), "The function returned null");
        if (result != table) {
            context.temporary(result);
        }
        CudfTypes.requireMatch(result, schema);
        return Internals.publish(context.emit(CudfBatch.share(result), schema));
    }
}
