package dev.reactorgpu.io.internal.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.io.internal.commit.CommitInfo;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.net.URLEncoder;

/** The positions and write ids that a dataset's commits have stored. */
record CommitLog(Storage storage, String root) {
    Progress progress(String streamId) {
        StoredFile file = storage.find(path("stream", streamId));
        return file == null ? Progress.START : Progress.decode(new String(storage.readAll(file), UTF_8));
    }

    boolean isCommitted(String writeId) {
        return storage.find(path("write", writeId)) != null;
    }

    boolean admits(CommitInfo info) {
        CommitInfo.StreamUpdate stream = info.stream();
        if (stream != null && !progress(stream.id()).equals(stream.expected())) {
            throw new DatasetException("The stream \"" + stream.id() + "\" has another position stored in " + root
                    + " than this writer expects.");
        }
        return info.writeId() == null || !isCommitted(info.writeId());
    }

    void add(CommitInfo info) {
        CommitInfo.StreamUpdate stream = info.stream();
        if (stream != null) {
            storage.put(path("stream", stream.id()), stream.progress().encode().getBytes(UTF_8), path("part", ""));
        }
        if (info.writeId() != null) {
            storage.put(path("write", info.writeId()), new byte[0], path("part", ""));
        }
    }

    private String path(String kind, String id) {
        return root + "/" + ControlFolder.NAME + "/log/" + kind + "-" + URLEncoder.encode(id, UTF_8);
    }
}
