package dev.reactorgpu.io;

import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;

import dev.reactorgpu.StreamPosition;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.Schema;

/** Numbers in two partitions, whose keys are text that looks like numbers. */
record GrowingDataset(Rig rig, ParquetSink sink, ParquetSource source) {
    static final Schema SCHEMA = schema(field("n", INT64), field("k", STRING));

    static GrowingDataset at(Rig rig, Path folder) {
        return at(rig, folder.toString(), S3Options.defaults());
    }

    static GrowingDataset at(Rig rig, String root, S3Options s3) {
        return new GrowingDataset(
                rig,
                ParquetSink.to(root).s3(s3).partitionBy("k").mode(WriteMode.APPEND),
                ParquetSource.of(root).s3(s3));
    }

    static List<Long> range(long from, long to) {
        return LongStream.range(from, to).boxed().toList();
    }

    static List<List<Object>> rows(long from, long to) {
        return range(from, to).stream().map(n -> row(n, Long.toString(n % 2))).toList();
    }

    void append(long from, long to) {
        sink.write(rig.tables(SCHEMA, rows(from, to), 100)).block();
    }

    /** Each commit has one row for each partition. */
    void appendInPairs(long from, long to) {
        for (long n = from; n < to; n += 2) {
            append(n, n + 2);
        }
    }

    List<List<Object>> read() {
        return rig.rows(source.read(rig.gpu));
    }

    Following follow(StreamPosition from) {
        return new Following(rig, source, from);
    }

    /** Where a follower is once it has all rows. */
    StreamPosition end() {
        try (Following following = follow(StreamPosition.start())) {
            following.next();
            following.next();
            return following.position();
        }
    }
}
