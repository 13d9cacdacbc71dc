package dev.reactorgpu.jmh.serving;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.jmh.serving.Question.Total;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/** Seeded sales in no order. They are counted as they are drawn, which gives the answers without any engine. */
final class Sales {
    private static final List<String> CHANNELS = List.of(
            "counter", "kiosk", "mail order", "marketplace", "mobile app", "telephone", "web shop", "wholesale");
    private static final int SHOPS = 100;
    private static final int AMOUNTS = 1000;
    private static final int QUESTIONS = 1000;
    private static final int TABLE_ROWS = 500_000;

    record Sale(int shop, long amount, String channel) {}

    private final SplittableRandom random = new SplittableRandom(1);
    private final int[][][] counts = new int[CHANNELS.size()][SHOPS][AMOUNTS];

    private Sales() {}

    /** Writes the rows as Parquet, and returns questions about them. */
    static List<Question> write(GpuContext gpu, Path folder, int rows) {
        Sales sales = new Sales();
        ParquetSink.to(folder)
                .write(Flux.range(0, (rows - 1) / TABLE_ROWS + 1)
                        .map(table -> gpu.fromRecords(
                                Sale.class, sales.draw(Math.min(TABLE_ROWS, rows - table * TABLE_ROWS)))))
                .block();
        return Stream.generate(sales::question).limit(QUESTIONS).toList();
    }

    private List<Sale> draw(int rows) {
        List<Sale> drawn = new ArrayList<>(rows);
        for (int row = 0; row < rows; row++) {
            int channel = random.nextInt(CHANNELS.size());
            int shop = random.nextInt(SHOPS);
            int amount = random.nextInt(AMOUNTS);
            counts[channel][shop][amount]++;
            drawn.add(new Sale(shop, amount, CHANNELS.get(channel)));
        }
        return drawn;
    }

    private Question question() {
        int channel = random.nextInt(CHANNELS.size());
        int least = random.nextInt(AMOUNTS);
        Set<Total> totals = new HashSet<>();
        for (int shop = 0; shop < SHOPS; shop++) {
            long sum = 0;
            long count = 0;
            for (int amount = least; amount < AMOUNTS; amount++) {
                sum += (long) amount * counts[channel][shop][amount];
                count += counts[channel][shop][amount];
            }
            if (count > 0) {
                totals.add(new Total(shop, sum, count));
            }
        }
        return new Question(least, CHANNELS.get(channel), totals);
    }
}
