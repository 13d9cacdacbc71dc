package dev.reactorgpu;

/** Where a context computes. */
public enum BackendKind {
    /** The GPU if one works, and otherwise the CPU. {@link GpuContext#backendReason()} says which and why. */
    AUTO,
    /** The GPU, or an error. */
    GPU,
    /** The CPU, with tables in host memory under the same budget. */
    CPU
}
