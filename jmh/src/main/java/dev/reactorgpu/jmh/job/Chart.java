package dev.reactorgpu.jmh.job;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;

/** Draws times as an SVG bar chart. */
final class Chart {
    private static final int ROW = 28;
    private static final int LABELS = 170;
    private static final int BARS = 480;

    private Chart() {}

    static String draw(String title, Map<String, Double> seconds) {
        double longest = Collections.max(seconds.values());
        StringBuilder svg = new StringBuilder(String.format(
                Locale.ROOT,
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"720\" height=\"%d\" font-family=\"sans-serif\" font-size=\"13\">%n"
                        + "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>%n<text x=\"10\" y=\"20\">%s</text>%n",
                ROW * seconds.size() + 44,
                title));
        int y = 36;
        for (String name : seconds.keySet().stream()
                .sorted(Comparator.comparing(seconds::get))
                .toList()) {
            double time = requireNonNull(seconds.get(name));
            double length = BARS * time / longest;
            svg.append(String.format(
                    Locale.ROOT,
                    "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text><rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"20\" fill=\"%s\"/>"
                            + "<text x=\"%.1f\" y=\"%d\">%.2f s</text>%n",
                    LABELS - 8,
                    y + 15,
                    name,
                    LABELS,
                    y,
                    length,
                    name.startsWith(Contenders.OURS) ? "#2a7f3f" : "#9aa3ab",
                    LABELS + length + 6,
                    y + 15,
                    time));
            y += ROW;
        }
        return svg.append("</svg>\n").toString();
    }
}
