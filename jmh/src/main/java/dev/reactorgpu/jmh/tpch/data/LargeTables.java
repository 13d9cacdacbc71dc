package dev.reactorgpu.jmh.tpch.data;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.host.HostTable;
import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.Distribution;
import io.trino.tpch.Distributions;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.SupplierGenerator;
import io.trino.tpch.TextPool;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Makes parts of the three tables that hold 96% of the rows, a column at a time and with no object for a row. The rules
 * are those of the specification, and the seeds those of its reference generator.
 */
final class LargeTables {
    static final int SUPPLIERS_OF_PART = 4;

    private static final int MOST_LINES = 7;
    private static final int FIRST_ORDER_DAY = day("1992-01-01");
    private static final int LAST_ORDER_DAY = day("1998-08-02");
    private static final int TODAY = day("1995-06-17");

    private final Distributions words = Distributions.getDefaultDistributions();
    private final byte[] prose = prose();
    private final Engine engine;
    private final int parts;
    private final int suppliers;
    private final int customers;
    private final List<String> clerks;

    LargeTables(double scale, Engine engine) {
        this.engine = engine;
        parts = (int) (PartGenerator.SCALE_BASE * scale);
        suppliers = (int) (SupplierGenerator.SCALE_BASE * scale);
        customers = (int) (CustomerGenerator.SCALE_BASE * scale);
        clerks = IntStream.rangeClosed(1, (int) (1000 * Math.max(1, scale)))
                .mapToObj(number -> String.format(Locale.ROOT, "Clerk#%09d", number))
                .toList();
    }

    private static int day(String date) {
        return (int) LocalDate.parse(date).toEpochDay();
    }

    /** The text that all comments are cut from. */
    private static byte[] prose() {
        TextPool pool = TextPool.getDefaultTextPool();
        byte[] bytes = new byte[pool.size()];
        for (int from = 0, block = 1 << 16; from < bytes.length; from += block) {
            byte[] next =
                    pool.getText(from, Math.min(bytes.length, from + block)).getBytes(US_ASCII);
            System.arraycopy(next, 0, bytes, from, next.length);
        }
        return bytes;
    }

    /** What the orders and their lines must agree on. */
    private final class Sales {
        final Draws orders;
        final Draws lines;
        final int[] orderOfLine;
        final int[] ordered;
        final int[] shipped;
        final int[] part;
        final int[] quantity;
        final int[] discount;
        final int[] tax;
        private final long firstOrder;

        Sales(long firstOrder, int count) {
            this.firstOrder = firstOrder;
            orders = Draws.ofEqualGroups(firstOrder, count, 1);
            lines = new Draws(firstOrder, orders.between(1434868289, 1, MOST_LINES), MOST_LINES);
            orderOfLine = lines.groupOfRow();
            ordered = orders.between(1066728069, FIRST_ORDER_DAY, LAST_ORDER_DAY);
            shipped = plus(lines.between(1769349045, 1, 121), line -> ordered[orderOfLine[line]]);
            part = lines.between(1808217256, 1, parts);
            quantity = lines.between(209208115, 1, 50);
            discount = lines.between(554590007, 0, 10);
            tax = lines.between(721958466, 0, 8);
        }

        /** Only the first 8 of every 32 keys are used. */
        long key(int order) {
            long number = firstOrder + order + 1;
            return number / 8 * 32 + number % 8;
        }

        long extendedPrice(int line) {
            return (90_000L + part[line] / 10 % 20_001 + 100L * (part[line] % 1000)) * quantity[line];
        }
    }

    private static int[] plus(int[] values, IntUnaryOperator added) {
        Arrays.setAll(values, row -> values[row] + added.applyAsInt(row));
        return values;
    }

    private long supplier(long part, int choice) {
        return (part + choice * (suppliers / SUPPLIERS_OF_PART + (part - 1) / suppliers)) % suppliers + 1;
    }

    /** All words of these lists are equally likely. */
    private static IntUnaryOperator anyOf(Distribution list, Draws draws, long seed) {
        int[] choices = draws.between(seed, 0, list.size() - 1);
        return row -> choices[row];
    }

    HostTable lineitem(long firstOrder, int orders) {
        Sales sales = new Sales(firstOrder, orders);
        Draws lines = sales.lines;
        int[] order = sales.orderOfLine;
        int[] numbers = new int[lines.rows()];
        Arrays.setAll(numbers, line -> line > 0 && order[line] == order[line - 1] ? numbers[line - 1] + 1 : 1);
        int[] choice = lines.between(2095021727, 0, SUPPLIERS_OF_PART - 1);
        int[] received = plus(lines.between(373135028, 1, 30), line -> sales.shipped[line]);
        int[] returned = lines.between(717419739, 0, 1, line -> received[line] <= TODAY);
        try (ColumnWriter columns = new ColumnWriter(lines.rows(), engine)) {
            return columns.longs(line -> sales.key(order[line]))
                    .longs(line -> sales.part[line])
                    .longs(line -> supplier(sales.part[line], choice[line]))
                    .ints(numbers)
                    .longs(line -> 100L * sales.quantity[line])
                    .longs(sales::extendedPrice)
                    .longs(line -> sales.discount[line])
                    .longs(line -> sales.tax[line])
                    .words(List.of("N", "R", "A"), line -> returned[line] + 1)
                    .words(List.of("F", "O"), line -> sales.shipped[line] <= TODAY ? 0 : 1)
                    .ints(sales.shipped)
                    .ints(plus(lines.between(904914315, 30, 90), line -> sales.ordered[order[line]]))
                    .ints(received)
                    .words(
                            words.getShipInstructions().getValues(),
                            anyOf(words.getShipInstructions(), lines, 1371272478))
                    .words(words.getShipModes().getValues(), anyOf(words.getShipModes(), lines, 675466456))
                    .text(prose, lines.excerpts(1095462486, 27, prose.length))
                    .finish();
        }
    }

    HostTable orders(long firstOrder, int count) {
        Sales sales = new Sales(firstOrder, count);
        Draws orders = sales.orders;
        long[] totals = new long[count];
        // One bit says that a line has been shipped, and the other that one has not.
        int[] states = new int[count];
        for (int line = 0; line < sales.lines.rows(); line++) {
            long discounted = sales.extendedPrice(line) * (100 - sales.discount[line]) / 100;
            totals[sales.orderOfLine[line]] += discounted * (100 + sales.tax[line]) / 100;
            states[sales.orderOfLine[line]] |= sales.shipped[line] <= TODAY ? 1 : 2;
        }
        int[] customer = orders.between(851767375, 1, customers);
        int[] clerk = orders.between(1171034773, 0, clerks.size() - 1);
        try (ColumnWriter columns = new ColumnWriter(count, engine)) {
            return columns.longs(sales::key)
                    .longs(order -> buyer(customer[order]))
                    .words(List.of("F", "O", "P"), order -> states[order] - 1)
                    .longs(order -> totals[order])
                    .ints(sales.ordered)
                    .words(words.getOrderPriorities().getValues(), anyOf(words.getOrderPriorities(), orders, 591449447))
                    .words(clerks, order -> clerk[order])
                    .ints(new int[count])
                    .text(prose, orders.excerpts(276090261, 49, prose.length))
                    .finish();
        }
    }

    /** Every third customer buys nothing, and a neighbour takes the order. */
    private int buyer(int customer) {
        if (customer % 3 != 0) {
            return customer;
        }
        return customer == customers ? customer - 1 : customer + 1;
    }

    HostTable partsupp(long firstPart, int count) {
        Draws offers = Draws.ofEqualGroups(firstPart, count, SUPPLIERS_OF_PART);
        int[] cost = offers.between(1051288424, 100, 100_000);
        try (ColumnWriter columns = new ColumnWriter(offers.rows(), engine)) {
            return columns.longs(row -> firstPart + row / SUPPLIERS_OF_PART + 1)
                    .longs(row -> supplier(firstPart + row / SUPPLIERS_OF_PART + 1, row % SUPPLIERS_OF_PART))
                    .ints(offers.between(1671059989, 1, 9999))
                    .longs(row -> cost[row])
                    .text(prose, offers.excerpts(1961692154, 124, prose.length))
                    .finish();
        }
    }
}
