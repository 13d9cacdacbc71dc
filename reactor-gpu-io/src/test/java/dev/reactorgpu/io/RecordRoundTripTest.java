package dev.reactorgpu.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.MicroBatches;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Profiles;
import dev.reactorgpu.testing.Profiles.Profile;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

class RecordRoundTripTest {
    private static final List<Profile> PROFILES = Profiles.random(2, 500);

    @TempDir
    Path folder;

    private void write(Rig rig, ParquetSink sink, List<Profile> profiles) {
        sink.write(Flux.fromIterable(profiles)
                        .transform(MicroBatches.of(rig.gpu, Profile.class).maxRows(64)))
                .block();
    }

    @OnBothBackends
    void recordsSurviveParquetAndAnAppend(BackendKind kind) throws SQLException {
        try (Rig rig = Rig.open(kind)) {
            write(rig, ParquetSink.to(folder), PROFILES.subList(0, 300));
            write(rig, ParquetSink.to(folder).mode(WriteMode.APPEND), PROFILES.subList(300, 500));
            assertThat(ParquetSource.of(folder)
                            .read(rig.gpu)
                            .as(GpuFlux.rows(Profile.class))
                            .sort(Comparator.comparingInt(Profile::number))
                            .map(Profiles::spell)
                            .collectList()
                            .block())
                    .isEqualTo(PROFILES.stream().map(Profiles::spell).toList());
        }
        Profile known = PROFILES.stream()
                .filter(profile -> profile.id() != null)
                .findFirst()
                .orElseThrow();
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                PreparedStatement query =
                        duck.prepareStatement("SELECT id, typeof(friends) FROM read_parquet(?) WHERE number = ?")) {
            query.setString(1, folder + "/*.parquet");
            query.setInt(2, known.number());
            try (ResultSet row = query.executeQuery()) {
                assertThat(row.next()).isTrue();
                assertThat(row.getObject(1)).isEqualTo(known.id());
                assertThat(row.getString(2)).isEqualTo("UUID[]");
            }
        }
    }
}
