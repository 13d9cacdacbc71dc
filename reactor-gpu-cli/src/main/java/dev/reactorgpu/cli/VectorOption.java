package dev.reactorgpu.cli;

import picocli.CommandLine.Option;

/** The column of embeddings. */
final class VectorOption {
    @Option(
            names = "--vector",
            required = true,
            paramLabel = "COLUMN",
            description = "A list of float16, float32 or float64.")
    String column = "";
}
