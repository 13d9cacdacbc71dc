package dev.reactorgpu.jmh.embeddings;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.reactorgpu.jmh.job.Pyarrow;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Runs {@code peer.py} once for all cases, since PyTorch is slow to start and the cases share their rows. */
final class Peer {
    /** How far a cosine from float16 products may be from the true one. */
    static final double TOLERANCE = 2e-3;

    private Peer() {}

    /** The rows' folder, and the vectors and the count that {@code peer.py} wants for the case. */
    @SuppressWarnings("ArrayRecordComponent")
    record Task(Path rows, float[][] vectors, int count) {}

    /** The median time, and numbers to compare our answer with. */
    record Result(String library, double seconds, List<Double> values) {
        double value(int index) {
            return values.get(index);
        }

        float[] vector(int index, int width) {
            float[] vector = new float[width];
            IntStream.range(0, width).forEach(i -> vector[i] = (float) value(index * width + i));
            return vector;
        }
    }

    /** Returns the results by case. For one that it leaves out, the script has said why on the standard error. */
    static Map<String, Result> run(Map<String, Task> tasks, boolean onCpu, Stopwatch stopwatch, Path scratch)
            throws IOException {
        List<Object> arguments =
                new ArrayList<>(List.of(onCpu ? "cpu" : "cuda", stopwatch.warmUps(), stopwatch.runs()));
        for (Map.Entry<String, Task> entry : tasks.entrySet()) {
            Task task = entry.getValue();
            Path vectors = scratch.resolve(entry.getKey() + ".float32");
            write(task.vectors, vectors);
            arguments.addAll(List.of(entry.getKey(), task.rows, vectors, task.count));
        }
        Map<String, Result> results = new HashMap<>();
        Pyarrow.runScript(Peer.class, "peer.py", arguments)
                .lines()
                .map(line -> line.split(" ", -1))
                .filter(words -> tasks.containsKey(words[0]))
                .forEach(words -> results.put(
                        words[0],
                        new Result(
                                words[1],
                                Double.parseDouble(words[2]),
                                Arrays.stream(words)
                                        .skip(3)
                                        .map(Double::valueOf)
                                        .toList())));
        return results;
    }

    private static void write(float[][] vectors, Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, CREATE_NEW, WRITE)) {
            for (float[] vector : vectors) {
                ByteBuffer bytes =
                        ByteBuffer.allocate(Float.BYTES * vector.length).order(ByteOrder.LITTLE_ENDIAN);
                bytes.asFloatBuffer().put(vector);
                while (bytes.hasRemaining()) {
                    channel.write(bytes);
                }
            }
        }
    }
}
