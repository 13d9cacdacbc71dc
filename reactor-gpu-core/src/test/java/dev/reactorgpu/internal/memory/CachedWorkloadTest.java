package dev.reactorgpu.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.internal.memory.CountedTiers.Moved;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A model of TPC-H at scale 100 with 16 GB on the device and 26 GB in host memory. A unit stands for 10 MB. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CachedWorkloadTest {
    private static final int DEVICE = 1600;
    private static final int HOST = 2600;

    /** Each has its number of segments, and then its columns with their units in one segment. */
    private static final List<String> TABLES = List.of(
            "60 lorder:4 lpart:4 lsupp:4 line:1 qty:2 price:4 disc:1 tax:1 flag:1 status:1 ship:2 commit:2 receipt:2"
                    + " instruct:1 mode:1 lcomment:32",
            "15 okey:4 ocust:4 ostatus:1 total:4 odate:2 priority:1 clerk:4 ocomment:53",
            "12 pspart:3 pssupp:3 avail:2 cost:3 pscomment:85",
            "5 ckey:1 cnation:1 cbalance:2 cphone:6 ctext:35",
            "4 pkey:2 pkind:3 pname:18 pcomment:9");

    /** Each has the units that its joins hold, and then its scans. */
    private static final List<String> QUERIES = List.of(
            "0;qty price disc tax flag status ship",
            "50;pkey pkind;pspart pssupp cost",
            "200;ckey cnation;okey ocust odate;lorder price disc ship",
            "150;okey odate priority;lorder commit receipt",
            "200;ckey cnation;okey ocust odate;lorder lsupp price disc",
            "0;qty price disc ship",
            "200;ckey cnation;okey ocust;lorder lsupp price disc ship",
            "100;pkey pkind;lorder lpart lsupp price disc;okey ocust odate;ckey cnation",
            "600;pkey pname;pspart pssupp cost;lorder lpart lsupp qty price disc;okey odate",
            "300;okey ocust odate;lorder price disc flag;ckey cnation cbalance cphone ctext",
            "50;pspart pssupp avail cost",
            "100;lorder ship commit receipt mode;okey priority",
            "200;ocust ocomment;ckey",
            "100;lpart price disc ship;pkey pkind",
            "50;lsupp price disc ship",
            "150;pkey pkind;pspart pssupp",
            "50;pkey pkind;lpart qty price;lpart qty",
            "600;lorder qty;okey ocust total odate;ckey;lorder qty",
            "50;pkey pkind;lpart qty price disc instruct mode",
            "150;pkey pname;pspart pssupp avail;lpart lsupp qty ship",
            "500;lorder lsupp commit receipt;okey ostatus;lorder lsupp;lorder lsupp commit receipt",
            "100;ckey cbalance cphone;ocust");

    @TempDir
    Path folder;

    private List<Moved> rounds(boolean cached, int count) {
        try (CountedTiers tiers = new CountedTiers(DEVICE, HOST, 100_000, folder)) {
            Map<String, List<TableCell>> columns = new HashMap<>();
            for (String table : TABLES) {
                List<TableCell> loaded = load(tiers, List.of(table.split(" ")), columns);
                if (cached) {
                    loaded.forEach(TableCell::markCached);
                }
            }
            return IntStream.range(0, count)
                    .mapToObj(round -> tiers.during(
                            () -> QUERIES.forEach(query -> run(tiers, List.of(query.split(";")), columns))))
                    .toList();
        }
    }

    private static List<TableCell> load(CountedTiers tiers, List<String> table, Map<String, List<TableCell>> columns) {
        List<TableCell> loaded = new ArrayList<>();
        for (int segment = 0; segment < Integer.parseInt(table.get(0)); segment++) {
            for (String column : table.subList(1, table.size())) {
                int colon = column.indexOf(':');
                TableCell cell = tiers.table(Integer.parseInt(column.substring(colon + 1)));
                columns.computeIfAbsent(column.substring(0, colon), name -> new ArrayList<>())
                        .add(cell);
                loaded.add(cell);
            }
        }
        return loaded;
    }

    private static void run(CountedTiers tiers, List<String> query, Map<String, List<TableCell>> columns) {
        List<TableCell> held = List.of(tiers.table(1 + Integer.parseInt(query.get(0))));
        for (String scan : query.subList(1, query.size())) {
            List<List<TableCell>> read =
                    Arrays.stream(scan.split(" ")).map(columns::get).toList();
            List<List<TableCell>> segments = new ArrayList<>();
            for (int segment = 0; segment < read.get(0).size(); segment++) {
                List<TableCell> inputs = new ArrayList<>(held);
                for (List<TableCell> column : read) {
                    inputs.add(column.get(segment));
                }
                segments.add(inputs);
            }
            tiers.scanAhead(segments, 40);
        }
        tiers.free(held);
    }

    @Test
    void afterOneRoundMarkedTablesMoveFarLessThanOrdinaryOnes() {
        Moved ordinary = rounds(false, 2).get(1);
        assertThat(rounds(true, 4).subList(1, 4)).allSatisfy(cached -> {
            assertThat(cached.downloaded()).isLessThan(ordinary.downloaded() / 50);
            assertThat(cached.toDisk()).isLessThan(ordinary.toDisk() / 50);
            assertThat(cached.fromDisk()).isLessThan(ordinary.fromDisk() / 5);
            assertThat(cached.uploaded()).isLessThan(ordinary.uploaded());
            assertThat(cached.fromPinned() - cached.intoPinned()).isGreaterThan(cached.uploaded() / 2);
        });
    }
}
