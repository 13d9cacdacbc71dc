package dev.reactorgpu.ops.internal.function.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.Scalar;
import dev.reactorgpu.ops.internal.expr.DeviceForm;
import dev.reactorgpu.ops.internal.expr.Term;

/**
 * Computes an operation with cuDF or with kernels of its own, for a whole column. The result can be of any type. It cannot raise
 * a fault, and a row fails if any argument does.
 */
public interface CudfForm extends DeviceForm {
    void compute(Invocation call);

    /** One call on one batch. It owns all that it gives and all that it is given. */
    interface Invocation {
        Term.Call term();

        /** At least 1. */
        int rows();

        ColumnVector column(int argument);

        /** A constant argument. */
        Scalar text(int argument);

        <T extends AutoCloseable> T temporary(T resource);

        void returns(ColumnVector result);
    }

    static DeviceForm of(CudfForm form) {
        return form;
    }
}
