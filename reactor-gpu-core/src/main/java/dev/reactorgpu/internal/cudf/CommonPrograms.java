package dev.reactorgpu.internal.cudf;

import java.util.List;

/** A service through which a module names the programs that most pipelines launch, so that they are loaded ahead. */
public interface CommonPrograms {
    List<Program> programs();
}
