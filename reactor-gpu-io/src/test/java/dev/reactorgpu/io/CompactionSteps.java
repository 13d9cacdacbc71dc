package dev.reactorgpu.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.StreamPosition;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.testing.Rig;
import java.time.Duration;

/** Stops a compaction at each change to its storage in turn, and checks what readers, a follower and the next compaction make of it. */
final class CompactionSteps {
    private CompactionSteps() {}

    static void stopAtEachStep(Rig rig, String parent, S3Options s3, boolean forever) {
        Storage storage = s3.settings.apply(parent);
        for (int step = 0; ; step++) {
            String root = parent + "/" + step;
            GrowingDataset dataset = GrowingDataset.at(rig, root, s3);
            dataset.append(0, 2);
            StreamPosition stored = dataset.end();
            dataset.append(2, 3);
            FailingStorage failing = new FailingStorage(step, forever);
            String failure = LoggedCommitSteps.failureOf(dataset.sink()
                    .maxOpenFiles(1)
                    .storages(location -> failing.wrap(storage))
                    .compact(rig.gpu)::block);
            assertThat(dataset.read())
                    .as("step %d: %s", step, failure)
                    .containsExactlyInAnyOrderElementsOf(GrowingDataset.rows(0, 3));

            dataset.sink().compact(rig.gpu).block();
            dataset.append(3, 4);
            try (Following following = dataset.follow(stored)) {
                assertThat(following.next(2)).as("step %d", step).containsExactly(2L, 3L);
            }
            dataset.sink().compact(rig.gpu, Duration.ZERO).block();
            assertThat(dataset.read())
                    .as("step %d", step)
                    .containsExactlyInAnyOrderElementsOf(GrowingDataset.rows(0, 4));
            assertThat(storage.list(root, folder -> true))
                    .as("the files with content at step %d", step)
                    .filteredOn(file -> file.size() > 0)
                    .hasSize(2);
            if (!failing.hasFailed()) {
                assertThat(step).isGreaterThan(20);
                return;
            }
        }
    }
}
