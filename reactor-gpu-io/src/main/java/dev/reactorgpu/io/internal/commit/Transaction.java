package dev.reactorgpu.io.internal.commit;

import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.List;

/**
 * One writer's changes to a dataset: any number of commits in a row. Its methods block, and are for one thread at a time, but files for a
 * later commit may be staged meanwhile, under names that this writer has not used. After a commit has failed it can only be closed. Closing
 * it discards what is still staged.
 */
public interface Transaction extends Resource {
    /** What a commit does, given the data files that the dataset has when its turn comes. It may refuse by throwing. */
    interface Policy {
        /** Returns the files to delete. */
        List<StoredFile> replace(List<StoredFile> existing);
    }

    /** Tells this writer from all others, at any time. */
    String writer();

    /** Settles what dead writers left, and then returns {@link #currentFiles}. A write calls it first. */
    List<StoredFile> recover();

    /** The data files that a reader would see now, in order of their paths. */
    List<StoredFile> currentFiles();

    /**
     * Publishes the files, which may be none, removes those that the policy names, and stores the info. Readers see all of that or none.
     *
     * @return false if the write id has been committed before. The policy is then not asked, and nothing changes
     * @throws dev.reactorgpu.error.DatasetException also if a stream's stored progress is not the expected one
     */
    boolean commit(List<Storage.Pending> files, Policy policy, CommitInfo info);

    /** A commit that replaces nothing. It does not list the dataset, so its time does not depend on what is there. */
    boolean append(List<Storage.Pending> files, CommitInfo info);

    /**
     * A commit whose files hold just the rows of those that it replaces. A follower skips it, and running readers can go on reading the old
     * files. It does not list the dataset.
     *
     * @param files also the copies that {@link dev.reactorgpu.io.internal.storage.ReplacedFiles} describes
     * @return false if another commit has replaced one of the files first. Nothing changes then
     */
    boolean rewrite(List<Storage.Pending> files, List<StoredFile> replaced);
}
