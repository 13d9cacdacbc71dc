package dev.reactorgpu.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.io.internal.commit.Transaction;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.testing.Rig;
import java.util.HashSet;
import java.util.Set;

/** Stops a commit with a position and a write id at each change to its storage in turn. */
final class LoggedCommitSteps {
    private LoggedCommitSteps() {}

    /** @param earlier how many commits come before it. With none, it begins the log */
    static void stopAtEachStep(Rig rig, Storage storage, String parent, int earlier, boolean forever) {
        Set<Long> outcomes = new HashSet<>();
        for (int step = 0; ; step++) {
            LoggedDataset dataset = new LoggedDataset(rig, storage, parent + "/" + step);
            for (int number = 1; number <= earlier; number++) {
                dataset.append(number);
            }
            FailingStorage failing = new FailingStorage(step, forever);
            String failure =
                    failureOf(() -> dataset.through(failing.wrap(storage)).append(earlier + 1));
            long position = dataset.position();
            if (!failure.contains("cut off")) {
                assertThat(position)
                        .as("step %d: %s", step, failure)
                        .isEqualTo(failure.isEmpty() ? earlier + 1 : earlier);
            }
            requireAt(dataset, position, step);

            // The recovery dies too, at some step of its own.
            FailingStorage again = new FailingStorage(step % 17, true);
            var unused = failureOf(() -> recover(dataset.through(again.wrap(storage))));
            requireAt(dataset, position, step);

            assertThat(dataset.append(earlier + 1)).as("step %d", step).isEqualTo(position == earlier);
            dataset.append(earlier + 2);
            requireAt(dataset, earlier + 2, step);
            assertThat(dataset.isCommitted(earlier + 1)).isTrue();
            assertThat(storage.list(dataset.root(), folder -> true))
                    .as("the files with content at step %d", step)
                    .filteredOn(file -> file.size() > 0)
                    .hasSize(2 * (earlier + 2));
            outcomes.add(position);
            if (!failing.hasFailed()) {
                assertThat(outcomes).hasSize(2);
                return;
            }
        }
    }

    private static void recover(LoggedDataset dataset) {
        try (Transaction transaction = dataset.begin()) {
            transaction.recover();
        }
    }

    private static void requireAt(LoggedDataset dataset, long position, int step) {
        assertThat(dataset.position()).as("step %d", step).isEqualTo(position);
        assertThat(dataset.visible()).as("step %d", step).isEqualTo(LoggedDataset.upTo(position));
        assertThat(dataset.isCommitted(position)).as("step %d", step).isEqualTo(position > 0);
        assertThat(dataset.isCommitted(position + 1)).as("step %d", step).isFalse();
    }

    static String failureOf(Runnable action) {
        try {
            action.run();
            return "";
        } catch (DatasetException e) {
            return e.getMessage();
        }
    }
}
