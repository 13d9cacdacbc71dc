package dev.reactorgpu.io.internal.text.cudf;

import dev.reactorgpu.internal.cudf.Program;

/** The CUDA C that reads floats from text, for other kernels to begin with. It is all in the namespace {@code numerals}. */
public final class NumeralSource {
    public static final String TEXT = Program.source(NumeralSource.class, "numerals.cu");

    private NumeralSource() {}
}
