package dev.reactorgpu.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.ops.Profile;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The optimizer's rules that SQL leans on, by the rows that each step gives. */
class PlanningTest {
    @TempDir
    Path folder;

    private Oracle oracle;

    @BeforeEach
    void makeTables() throws SQLException {
        oracle = new Oracle(folder)
                .table(
                        "sales",
                        "SELECT i AS id, (i % 500)::INT AS item, i % 100 AS day, i % 7 AS units FROM range(20000) t(i)")
                .table("items", "SELECT i AS item, i % 50 AS brand FROM range(500) t(i)")
                .table("days", "SELECT i AS day, i // 2 AS week FROM range(100) t(i)")
                .table("refunds", "SELECT i * 10 AS id, i % 9 AS reason FROM range(2000) t(i)");
    }

    @AfterEach
    void close() throws SQLException {
        oracle.close();
    }

    /** Checks the answer, and gives the rows of each step whose description starts so. */
    private List<Long> rowsOf(String step, String query) throws SQLException {
        AtomicReference<Profile> profile = new AtomicReference<>();
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            assertThat(Oracle.rows(oracle.sql.query(query).toFlux(rig.gpu, profile::set)))
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(oracle.expected(query));
        }
        return profile.get().operators().stream()
                .filter(entry -> entry.description().startsWith(step))
                .map(Profile.Entry::rowCount)
                .toList();
    }

    @Test
    void tablesInAnyOrderAndKeysOfAnyKindMakeNoCrossProduct() throws SQLException {
        assertThat(
                        rowsOf(
                                "Join",
                                "SELECT count(*) FROM items i, days d, sales s WHERE s.item = i.item AND s.day + 1 = d.day AND brand = 3"))
                .hasSize(2)
                .allMatch(rows -> rows <= 400);
    }

    @Test
    void aScalarSubqueryFiltersItsOwnTableAndALeftJoinComesLast() throws SQLException {
        assertThat(
                        rowsOf(
                                "Join",
                                "SELECT sum(reason) FROM sales LEFT JOIN refunds USING (id) JOIN days USING (day) WHERE week = (SELECT min(week) FROM days)"))
                .containsExactly(400L, 400L, 2L);
    }

    @Test
    void anOuterJoinWhoseFilterDecidesIsAnInnerOrAnAntiJoin() throws SQLException {
        assertThat(
                        rowsOf(
                                "Join inner",
                                "SELECT count(*) FROM sales s FULL JOIN refunds r ON s.id = r.id WHERE reason = 1 AND units > 0"))
                .hasSize(1);
        assertThat(
                        rowsOf(
                                "Join anti",
                                "SELECT count(*), max(reason) FROM sales s LEFT JOIN refunds r ON s.id = r.id WHERE r.id IS NULL"))
                .containsExactly(18_000L);
    }

    @Test
    void aCorrelatedAggregateMakesOnlyTheGroupsThatAreAskedFor() throws SQLException {

        assertThat(
                        rowsOf(
                                "Aggregate",
                                "SELECT item FROM items i WHERE brand = 3 AND 100 < (SELECT sum(units) FROM sales WHERE day = i.item)"))
                .containsExactly(2L);
    }

    @Test
    void aTableThatACorrelatedAggregateReadsAgainIsReadOnce() throws SQLException {
        oracle.table(
                "orders",
                "SELECT (i * 7 % 500)::INT AS item, i * 11 % 100 AS day, i % 7 AS units FROM range(20000) t(i)");
        assertThat(rowsOf("Join semi", """
                SELECT o.item, count(*) FROM orders o, items i WHERE o.item = i.item AND brand = 3
                AND units > (SELECT avg(units) FROM orders JOIN days USING (day) WHERE item = i.item) GROUP BY 1""")).as("the orders of ten items").containsExactly(400L);
    }

    @Test
    void wideRowsAreJoinedLate() throws SQLException {
        oracle.table(
                        "buyers",
                        "SELECT i AS buyer, md5(i || 'a') AS a, md5(i || 'b') AS b, md5(i || 'c') AS c, md5(i || 'd') AS d FROM range(2000) t(i)")
                .table("visits", "SELECT i AS id, i * 7 % 2000 AS buyer, i % 20 AS hour FROM range(20000) t(i)")
                .table("clicks", "SELECT i // 2 AS id, i % 3 AS x FROM range(40000) t(i)");
        assertThat(oracle.sql
                        .query(
                                "SELECT a, b, c, d, x FROM buyers JOIN visits v USING (buyer) JOIN clicks k ON k.id = v.id WHERE hour = 3")
                        .explain()
                        .block()
                        .lines()
                        .filter(line -> line.contains("Join") && line.contains("about")))
                .first()
                .asString()
                .contains("on [buyer] = [buyer]");
    }

    @Test
    void aCommonTableIsComputedOnceAndOnlyAsFarAsItIsUsed() throws SQLException {
        assertThat(rowsOf("Aggregate", """
                WITH t AS (SELECT day, sum(units) AS units FROM sales GROUP BY day)
                SELECT a.units - b.units FROM t a, t b WHERE a.day = 1 AND b.day IN (2, 3)""")).containsExactly(3L);
    }

    @Test
    void rowsThatNothingCountsAreNotRepeated() throws SQLException {
        assertThat(rowsOf("Join", "SELECT DISTINCT brand FROM items i JOIN sales s ON s.day = i.item"))
                .containsExactly(100L);
        assertThat(rowsOf("Aggregate", "SELECT DISTINCT day FROM sales INTERSECT SELECT DISTINCT week FROM days"))
                .hasSize(2);
    }

    @Test
    void textWithFewValuesIsNotTakenForAKey() throws SQLException {
        oracle.table("people", "SELECT i AS id, 'kind ' || i % 3 AS kind FROM range(3000) t(i)");
        assertThat(
                        rowsOf(
                                "Join",
                                "SELECT count(*) FROM people a, people b, sales s WHERE a.kind = b.kind AND s.item = a.id AND s.day = b.id"))
                .allMatch(rows -> rows <= 20_000);
    }

    @Test
    void aWholeCalendarIsNotThoughtToMultiplyTheRows() throws SQLException {
        oracle.table("calendar", "SELECT i AS day, i // 7 AS week FROM range(4000) t(i)");
        assertThat(oracle.sql
                        .query("SELECT week FROM sales JOIN calendar USING (day)")
                        .explain()
                        .block()
                        .lines()
                        .filter(line -> line.contains("Join") && line.contains("about")))
                .singleElement()
                .asString()
                .as("20,000 values of 8 bytes")
                .contains("about 156.");
    }

    @Test
    void scansThatSkipNothingAreShared() throws SQLException {
        assertThat(
                        rowsOf(
                                "Scan",
                                "SELECT (SELECT sum(id) FROM sales WHERE units < 2), (SELECT sum(id) FROM sales WHERE units > 4)"))
                .containsOnlyOnce(20_000L);
    }
}
