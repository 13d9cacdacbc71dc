package dev.reactorgpu.io.internal.write;

import org.apache.arrow.vector.types.pojo.Schema;

/**
 * The schema of a file that new files must agree with. It stays valid when another writer has replaced the file. It travels to
 * other processes with the write, so an implementation is a record.
 */
public interface ExistingFile {
    String path();

    /** The schema in which to store columns like these, so that all the dataset's files keep one. */
    Schema adapt(Schema data);

    /** Fails, naming the column, unless the plan's files can stand beside this one. */
    void requireSameSchema(WritePlan plan);

    /** The same, and its folders must be those of the write's keys. */
    default void requireAppendable(WriteSpec spec, WritePlan plan) {
        var unused = ExistingData.partitionsUnder(spec, plan).apply(path());
        requireSameSchema(plan);
    }
}
