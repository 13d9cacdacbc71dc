package dev.reactorgpu.io.internal.cudf;

import dev.reactorgpu.internal.cudf.CommonPrograms;
import dev.reactorgpu.internal.cudf.Program;
import java.util.List;

/** The programs that a scan of Parquet launches. */
public final class ScanPrograms implements CommonPrograms {
    @Override
    public List<Program> programs() {
        return List.of(PageKernels.DECOMPRESSION, PageKernels.DECODING);
    }
}
