package dev.reactorgpu.internal.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that a restarted pipeline needs: it reads the records after {@code offsets}, and its steps with state take their parts in order.
 *
 * <p>Users store its text, so every version must stay readable. Version 1 is ASCII without spaces. Its fields are joined by {@code ;}:
 * {@code 1}, the offsets, and one for each step. Offsets are {@code PARTITION=OFFSET}, joined by {@code &}. A step is its description,
 * its watermark and each span as {@code LATE_BEFORE:OFFSETS}, joined by {@code ,}. Names are form-encoded.
 */
public record Progress(Offsets offsets, List<StepProgress> steps) {
    public static final Progress START = new Progress(Offsets.NONE, List.of());

    private static final String VERSION = "1";

    public Progress {
        steps = List.copyOf(steps);
    }

    /** Adds the part of a step that is further downstream. */
    public Progress then(StepProgress step) {
        return new Progress(
                offsets, Stream.concat(steps.stream(), Stream.of(step)).toList());
    }

    /**
     * Where a source that resumes from here must end a table, in order. It emits all records up to one of these before any record beyond
     * it, so that each step knows which rows it has seen before.
     */
    public List<Offsets> replayStops() {
        return steps.stream()
                .flatMap(step -> step.spans().stream())
                .map(StepProgress.Span::end)
                .filter(end -> !offsets.covers(end))
                .distinct()
                .sorted((first, second) -> Boolean.compare(first.covers(second), second.covers(first)))
                .toList();
    }

    public String encode() {
        return Stream.concat(Stream.of(VERSION, encode(offsets)), steps.stream().map(Progress::encode))
                .collect(Collectors.joining(";"));
    }

    private static String encode(StepProgress step) {
        return Stream.concat(
                        Stream.of(URLEncoder.encode(step.step(), UTF_8), Long.toString(step.watermark())),
                        step.spans().stream().map(span -> span.lateBefore() + ":" + encode(span.end())))
                .collect(Collectors.joining(","));
    }

    private static String encode(Offsets offsets) {
        return offsets.last().entrySet().stream()
                .map(entry -> encodePartition(entry.getKey()) + "=" + entry.getValue())
                .collect(Collectors.joining("&"));
    }

    private static String encodePartition(String name) {
        if (!UTF_8.newEncoder().canEncode(name)) {
            throw new IllegalArgumentException(
                    "The name of partition \"" + name + "\" has half of a surrogate pair, which cannot be stored.");
        }
        return URLEncoder.encode(name, UTF_8);
    }

    /** Throws an {@link IllegalArgumentException} for text that {@link #encode()} did not make. */
    public static Progress decode(String text) {
        String[] fields = text.split(";", -1);
        if (fields.length < 2 || !fields[0].equals(VERSION)) {
            throw new IllegalArgumentException("This is not a stream position of a version that this release knows.");
        }
        try {
            Progress progress = new Progress(
                    decodeOffsets(fields[1]),
                    Stream.of(fields).skip(2).map(Progress::decodeStep).toList());
            // Decoding alone would pass over a partition that is given twice, or bytes that are not UTF-8.
            if (!progress.encode().equals(text)) {
                throw new IllegalArgumentException("It is not what its content is written as");
            }
            return progress;
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new IllegalArgumentException("The text of this stream position is damaged.", e);
        }
    }

    private static StepProgress decodeStep(String text) {
        String[] parts = text.split(",", -1);
        List<StepProgress.Span> spans = new ArrayList<>();
        for (int i = 2; i < parts.length; i++) {
            String[] span = parts[i].split(":", 2);
            spans.add(new StepProgress.Span(decodeOffsets(span[1]), Long.parseLong(span[0])));
        }
        return new StepProgress(URLDecoder.decode(parts[0], UTF_8), Long.parseLong(parts[1]), spans);
    }

    private static Offsets decodeOffsets(String text) {
        Map<String, Long> last = new HashMap<>();
        for (String entry : text.isEmpty() ? new String[0] : text.split("&", -1)) {
            String[] pair = entry.split("=", 2);
            last.put(URLDecoder.decode(pair[0], UTF_8), Long.parseLong(pair[1]));
        }
        return new Offsets(last);
    }
}
