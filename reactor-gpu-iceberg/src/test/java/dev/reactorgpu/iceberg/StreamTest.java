package dev.reactorgpu.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.StreamPosition;
import dev.reactorgpu.io.CommitTrigger;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.LongStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

/** Follows one table into another, with restarts. */
class StreamTest extends IcebergTestBase {
    private static final TableIdentifier COPY = TableIdentifier.of("db", "copy");
    private static final CommitTrigger EACH_ROW =
            CommitTrigger.every(Duration.ofMillis(20)).orRows(1);

    private JavaPeer peer;

    @BeforeEach
    void createTable() {
        peer = new JavaPeer(warehouse.create(Events.SCHEMA, 2));
    }

    private IcebergSink copy() {
        return IcebergSink.to(warehouse.catalog, COPY).mode(WriteMode.APPEND);
    }

    private Flux<WriteResult> copying(IcebergSink sink) {
        return sink.writeRolling(
                sink.position().flatMapMany(position -> warehouse.source().follow(rig.gpu, position)), EACH_ROW);
    }

    /** Runs the stream until it has stored the source's latest snapshot. */
    private void catchUp(IcebergSink sink) {
        long latest = warehouse.table().currentSnapshot().sequenceNumber();
        copying(sink)
                .takeUntil(result -> result.position().orElseThrow().offsets().containsValue(latest))
                .blockLast(Duration.ofSeconds(30));
        rig.assertNothingIsHeld();
    }

    private List<List<Object>> copied() {
        return new JavaPeer(warehouse.catalog.loadTable(COPY)).rows();
    }

    @Test
    void eachRowIsCopiedOnceAcrossRestartsAndCompactions() throws IOException {
        peer.append(Events.records(0, 10, 1));
        peer.deletePositions(peer.files(), task -> LongStream.of(0));
        catchUp(copy());
        peer.append(Events.records(10, 20, 1));
        warehouse.sink().compact(rig.gpu).block();
        peer.table().refresh();
        peer.append(Events.records(20, 30, 1));
        catchUp(copy());
        assertThat(Events.ids(copied())).isEqualTo(Events.range(1, 30));
    }

    @Test
    void aRunningFollowerSeesAppendsAndStopsAtADelete() throws IOException {
        List<List<Object>> seen = new CopyOnWriteArrayList<>();
        CountDownLatch begun = new CountDownLatch(1);
        CompletableFuture<Void> end = warehouse
                .source()
                .select("id")
                .follow(rig.gpu, StreamPosition.start())
                .as(GpuFlux.use(tables -> tables.doOnNext(table -> {
                    seen.addAll(rig.rows(table));
                    begun.countDown();
                })))
                .then()
                .toFuture();
        Rig.await("it has begun", () -> begun.getCount() == 0);
        peer.append(Events.records(0, 3, 1));
        peer.append(Events.records(3, 5, 1));
        // An error overtakes the tables that are in flight.
        Rig.await("the appends have come", () -> seen.size() == 5);
        peer.deletePositions(peer.files(), task -> LongStream.of(0));
        peer.append(Events.records(5, 7, 1));
        assertThatThrownBy(end::join).hasMessageContainingAll("db.t", "operation \"delete\"");
        assertThat(Events.ids(seen)).isEqualTo(Events.range(0, 5));
    }

    @Test
    void aFollowerRefusesAPositionThatItCannotGoOnFrom() throws IOException {
        peer.append(Events.records(0, 1, 1));
        long first = peer.table().currentSnapshot().snapshotId();
        peer.append(Events.records(1, 2, 1));
        catchUp(copy());
        peer.table().manageSnapshots().rollbackTo(first).commit();
        peer.append(Events.records(2, 3, 1));
        assertRefused(() -> catchUp(copy()), "db.t", "expired or was rolled back");
        assertRefused(
                () -> warehouse
                        .source()
                        .follow(rig.gpu, StreamPosition.after(Map.of("topic", 1L)))
                        .blockFirst(),
                "another table or stream");
        assertRefused(
                () -> warehouse
                        .source()
                        .snapshot(first)
                        .follow(rig.gpu, StreamPosition.start())
                        .blockFirst(),
                "only a branch");
    }

    @Test
    void aPositionOutlivesItsSnapshotButNotARollback() throws IOException {
        peer.append(Events.records(0, 1, 1));
        catchUp(copy());
        StreamPosition first = copy().position().block();
        Table target = warehouse.catalog.loadTable(COPY);
        long stored = target.currentSnapshot().snapshotId();
        peer.append(Events.records(1, 2, 1));
        catchUp(copy());
        target.manageSnapshots().rollbackTo(stored).commit();
        assertThat(copy().position().block()).isEqualTo(first);

        catchUp(copy());
        StreamPosition second = copy().position().block();
        target.refresh();
        target.newAppend().commit();
        target.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
        assertThat(target.snapshots()).hasSize(1);
        assertThat(copy().position().block()).isEqualTo(second).isNotEqualTo(first);
        assertThat(copy().streamId("other").position().block()).isEqualTo(StreamPosition.start());
        assertThat(Events.ids(copied())).containsExactly(0L, 1L);
    }

    @Test
    void theStoredFormsOfAPositionStayReadable() {
        peer.table()
                .newAppend()
                .set("reactor-gpu.position.default", "1;topic=41")
                .commit();
        assertThat(warehouse.sink().position().block().offsets()).isEqualTo(Map.of("topic", 41L));
        peer.table()
                .updateProperties()
                .set("reactor-gpu.position.default@main", "1700000000000 1;topic=42")
                .commit();
        peer.table().newAppend().commit();
        peer.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
        assertThat(warehouse.sink().position().block().offsets()).isEqualTo(Map.of("topic", 42L));
    }

    @Test
    void aSecondWriterOfOneStreamIsRefused() throws IOException {
        peer.append(Events.records(0, 1, 1));
        Flux<WriteResult> late = copying(copy()).doOnNext(result -> {
            StreamPosition moved = StreamPosition.after(Map.of("elsewhere", 1L));
            warehouse
                    .catalog
                    .loadTable(COPY)
                    .newAppend()
                    .set("reactor-gpu.position.default", moved.encode())
                    .commit();
            peer.table().newAppend().commit();
        });
        assertRefused(() -> late.blockLast(Duration.ofSeconds(30)), "Another writer has moved stream \"default\"");
    }

    @Test
    void aRollingUpsertKeepsTheLatestRows() throws IOException {
        IcebergSink upsert = copy().upsertBy("id").partitionBy("n");
        peer.append(Events.records(0, 10, 1));
        catchUp(upsert);
        peer.append(Events.records(5, 15, 2));
        peer.append(Events.records(0, 15, 3));
        peer.table().newAppend().commit();
        catchUp(upsert);
        assertThat(copied()).containsExactlyInAnyOrderElementsOf(Events.rows(0, 15, 3));
    }

    @Test
    void aRollingWriteOfAFiniteFluxCommitsAllOfIt() {
        assertThat(warehouse
                        .sink()
                        .writeRolling(Events.tables(rig, 0, 500, 1), EACH_ROW)
                        .collectList()
                        .block())
                .isNotEmpty();
        assertThat(Events.ids(peer.rows())).isEqualTo(Events.range(0, 500));
        assertThat(warehouse
                        .sink()
                        .upsertBy("id")
                        .writeRolling(Flux.empty(), EACH_ROW)
                        .collectList()
                        .block())
                .isEmpty();
    }
}
