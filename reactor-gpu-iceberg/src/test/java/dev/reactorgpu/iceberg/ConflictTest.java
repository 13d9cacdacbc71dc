package dev.reactorgpu.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.io.WriteResult;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

/** Another commit gets in just before ours, at a known moment. */
class ConflictTest extends IcebergTestBase {
    /** Runs {@code other} when {@code ours} has made its files and begins to write metadata. */
    private void race(Function<IcebergSink, Mono<?>> ours, Runnable other) {
        AtomicBoolean first = new AtomicBoolean(true);
        ObservedFileIO.observing(
                warehouse,
                event -> {
                    if (event.startsWith("write") && first.getAndSet(false)) {
                        other.run();
                    }
                },
                catalog -> ours.apply(IcebergSink.to(catalog, Warehouse.NAME)).block());
        assertThat(first).isFalse();
    }

    private JavaPeer twoFiles(int format) throws IOException {
        JavaPeer peer = new JavaPeer(warehouse.create(Events.SCHEMA, format));
        peer.append(Events.records(0, 10, 1));
        peer.append(Events.records(10, 20, 1));
        return peer;
    }

    private Mono<WriteResult> upsert(IcebergSink sink, long from, long to, int n) {
        return sink.upsertBy("id").write(Events.tables(rig, from, to, n));
    }

    private static void assertRows(JavaPeer peer, List<List<List<Object>>> parts) {
        assertThat(peer.rows())
                .containsExactlyInAnyOrderElementsOf(
                        parts.stream().flatMap(List::stream).toList());
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void anUpsertFindsItsRowsAgainAfterACompaction(int format) throws IOException {
        JavaPeer peer = twoFiles(format);
        race(
                sink -> upsert(sink, 5, 15, 2),
                () -> warehouse.sink().compact(rig.gpu).block());
        assertRows(peer, List.of(Events.rows(0, 5, 1), Events.rows(5, 15, 2), Events.rows(15, 20, 1)));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void aCompactionDoesNotBringUpsertedRowsBack(int format) throws IOException {
        JavaPeer peer = twoFiles(format);
        race(
                sink -> sink.compact(rig.gpu),
                () -> upsert(warehouse.sink(), 5, 15, 2).block());
        assertRows(peer, List.of(Events.rows(0, 5, 1), Events.rows(5, 15, 2), Events.rows(15, 20, 1)));
        assertThat(peer.files()).hasSize(1);
    }

    @Test
    void anEqualityDeleteAppliesToTheFilesOfACompactionBesideIt() throws IOException {
        JavaPeer peer = twoFiles(2);
        Schema key = Events.SCHEMA.select("id");
        DeleteFile deletes = peer.equalityDeletes(
                key, List.of(Records.of(key, 0L)), peer.table().spec(), null);
        race(
                sink -> sink.compact(rig.gpu),
                () -> peer.table().newRowDelta().addDeletes(deletes).commit());
        assertRows(peer, List.of(Events.rows(1, 20, 1)));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void twoUpsertsOfANewKeyLeaveOneRow(int format) throws IOException {
        JavaPeer peer = twoFiles(format);
        race(
                sink -> upsert(sink, 20, 22, 2),
                () -> upsert(warehouse.sink(), 21, 23, 3).block());
        assertRows(peer, List.of(Events.rows(0, 20, 1), Events.rows(20, 22, 2), Events.rows(22, 23, 3)));
    }

    @Test
    void twoCompactionsDoNotRepeatRows() throws IOException {
        JavaPeer peer = twoFiles(2);
        race(
                sink -> sink.compact(rig.gpu),
                () -> warehouse.sink().compact(rig.gpu).block());
        assertRows(peer, List.of(Events.rows(0, 20, 1)));
        assertThat(warehouse.dataFiles()).as("the loser has deleted its own").hasSize(3);
    }

    @Test
    void ofTwoWritersThatCreateATableOneFails() throws IOException {
        assertRefused(
                () -> race(
                        sink -> sink.write(Events.tables(rig, 0, 1, 1)),
                        () -> warehouse
                                .sink()
                                .write(Events.tables(rig, 1, 2, 1))
                                .block()),
                "db.t",
                "another writer has created it");
        assertRows(new JavaPeer(warehouse.table()), List.of(Events.rows(1, 2, 1)));
        assertThat(warehouse.dataFiles()).hasSize(1);
    }
}
