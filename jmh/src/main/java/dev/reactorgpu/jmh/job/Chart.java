package dev.reactorgpu.jmh.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Draws times as an SVG bar chart. */
public final class Chart {
    private static final int ROW = 20;
    private static final int LABELS = 170;
    private static final int BARS = 480;

    private Chart() {}

    /** One time. Ours are green, and the peers' grey. */
    public record Bar(String label, double seconds, boolean ours) {}

    /** Draws the bars from the top down, and makes the file's folder if need be. */
    public static void write(Path file, String title, List<Bar> bars) throws IOException {
        double longest = bars.stream().mapToDouble(Bar::seconds).max().orElseThrow();
        StringBuilder svg = new StringBuilder(String.format(
                Locale.ROOT,
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"720\" height=\"%d\" font-family=\"sans-serif\" font-size=\"13\">%n"
                        + "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>%n<text x=\"10\" y=\"20\">%s</text>%n",
                ROW * bars.size() + 44,
                title));
        int y = 36;
        for (Bar bar : bars) {
            double length = BARS * bar.seconds / longest;
            svg.append(String.format(
                    Locale.ROOT,
                    "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text><rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"16\" fill=\"%s\"/>"
                            + "<text x=\"%.1f\" y=\"%d\">%.2f s</text>%n",
                    LABELS - 8,
                    y + 13,
                    bar.label,
                    LABELS,
                    y,
                    length,
                    bar.ours ? "#2a7f3f" : "#9aa3ab",
                    LABELS + length + 6,
                    y + 13,
                    bar.seconds));
            y += ROW;
        }
        Files.createDirectories(file.toAbsolutePath().resolveSibling(""));
        Files.writeString(file, svg.append("</svg>\n"));
    }
}
