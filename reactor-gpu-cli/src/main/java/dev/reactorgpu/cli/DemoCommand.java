package dev.reactorgpu.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.io.WrittenFile;
import dev.reactorgpu.ops.vector.Centroids;
import dev.reactorgpu.ops.vector.Vectors;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.FieldType;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import reactor.core.publisher.Flux;

@Command(
        name = "demo",
        description = "Generate some embeddings in a temporary folder, and fit, cluster, de-duplicate and search them.")
final class DemoCommand extends BaseCommand {
    private static final int FILES = 8;
    private static final int ROWS_IN_FILE = 10_000;
    private static final int WIDTH = 64;
    private static final int TOPICS = 8;
    private static final int ROWS_FOR_A_COPY = 20;

    @Override
    void run(GpuContext gpu, CommandLine command) throws IOException {
        PrintWriter out = command.getOut();
        out.println("Using the " + ContextOptions.nameOf(gpu) + " backend: " + gpu.backendReason() + ".");
        Random random = new Random(1);
        float[][] topics = new float[TOPICS][];
        Arrays.setAll(topics, topic -> near(new float[WIDTH], 1, random));
        Path folder = Files.createTempDirectory("reactor-gpu-demo");
        try {
            Path in = folder.resolve("in");
            WriteResult generated = requireNonNull(Flux.range(0, FILES)
                    .map(file -> documents(gpu, file * ROWS_IN_FILE, rows(topics, random)))
                    .as(ParquetSink.to(in).maxFileRows(ROWS_IN_FILE)::write)
                    .block());
            out.printf(
                    Locale.ROOT,
                    "Generated %,d embeddings of width %d around %d topics. One in %d is a near duplicate.%n",
                    FILES * ROWS_IN_FILE,
                    WIDTH,
                    TOPICS,
                    ROWS_FOR_A_COPY);

            out.println("\nkmeans, on a sample:");
            Path centroids = folder.resolve("centroids");
            step(new KMeansCommand(), in, centroids, "--clusters=" + TOPICS, "--sample-rows=" + ROWS_IN_FILE)
                    .run(gpu, command);

            out.println("\ncluster:");
            WriteResult result = Job.run(
                    command,
                    gpu,
                    new Input.Files(ParquetSource.of(in)),
                    Vectors.nearestCentroid(
                            "embedding",
                            requireNonNull(Centroids.read(ParquetSource.of(centroids), gpu)
                                    .block())),
                    ParquetSink.to(folder.resolve("out")).partitionBy(Vectors.CENTROID)::write);
            for (WrittenFile file : result.files()) {
                out.printf(Locale.ROOT, "  %s  %,d rows%n", folder.relativize(Path.of(file.path())), file.rowCount());
            }

            // All pairs of all files would keep a CPU busy for too long.
            out.println("\ndedup, on the first file:");
            Path first = Path.of(generated.files().get(0).path());
            Path unique = folder.resolve("unique");
            step(new DedupCommand(), first, unique, "--id=id", "--eps=0.01", "--centroids=" + centroids)
                    .run(gpu, command);

            out.println("\nsearch, for the surviving row that is nearest to each centroid:");
            Path matches = folder.resolve("matches");
            step(new SearchCommand(), unique, matches, "--id=id", "--top=1", "--queries=" + centroids)
                    .run(gpu, command);
            CommandLine.populateCommand(new ShowCommand(), matches.toString()).run(gpu, command);
        } finally {
            Folders.delete(folder);
        }
    }

    private static BaseCommand step(BaseCommand step, Path in, Path out, String... options) {
        return CommandLine.populateCommand(
                step,
                Stream.concat(Stream.of(in.toString(), out.toString(), "--vector=embedding"), Stream.of(options))
                        .toArray(String[]::new));
    }

    /** One file's vectors. */
    private static float[][] rows(float[][] topics, Random random) {
        float[][] rows = new float[ROWS_IN_FILE][];
        for (int row = 0; row < rows.length; row++) {
            rows[row] = row % ROWS_FOR_A_COPY == ROWS_FOR_A_COPY - 1
                    ? near(rows[row - 1], 0.001f, random)
                    : near(topics[random.nextInt(TOPICS)], 0.1f, random);
        }
        return rows;
    }

    /** A unit vector in about the direction of {@code center}. */
    private static float[] near(float[] center, float noise, Random random) {
        float[] vector = new float[WIDTH];
        double squares = 0;
        for (int i = 0; i < WIDTH; i++) {
            vector[i] = center[i] + noise * (float) random.nextGaussian();
            squares += vector[i] * vector[i];
        }
        for (int i = 0; i < WIDTH; i++) {
            vector[i] /= (float) Math.sqrt(squares);
        }
        return vector;
    }

    private static GpuTable documents(GpuContext gpu, int firstId, float[][] rows) {
        try (BufferAllocator allocator = new RootAllocator();
                VarCharVector ids = new VarCharVector("id", allocator);
                ListVector embeddings = ListVector.empty("embedding", allocator)) {
            Float4Vector elements = embeddings
                    .<Float4Vector>addOrGetVector(
                            FieldType.nullable(new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE)))
                    .getVector();
            for (int row = 0; row < ROWS_IN_FILE; row++) {
                ids.setSafe(row, ("doc-" + (firstId + row)).getBytes(UTF_8));
                int at = embeddings.startNewValue(row);
                for (float value : rows[row]) {
                    elements.setSafe(at++, value);
                }
                embeddings.endValue(row, WIDTH);
            }
            ids.setValueCount(ROWS_IN_FILE);
            embeddings.setValueCount(ROWS_IN_FILE);
            return gpu.fromArrow(VectorSchemaRoot.of(ids, embeddings));
        }
    }
}
