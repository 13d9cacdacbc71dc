package dev.reactorgpu.internal.flow;

import dev.reactorgpu.internal.util.Resource;
import java.io.IOException;

/** Work on an I/O thread. It may block, and it reserves no device memory. */
public non-sealed interface HostTask<O extends Resource> extends Task<O> {
    Result<O> run() throws IOException;
}
