package dev.reactorgpu.cli;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.iceberg.IcebergSource;
import dev.reactorgpu.io.FileSource;
import dev.reactorgpu.ops.Frame;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A dataset or a table that a command reads. */
sealed interface Input {
    Frame frame();

    Flux<GpuTable> read(GpuContext gpu);

    Mono<Schema> schema();

    Mono<Long> byteSize();

    Input select(List<String> columns);

    record Files(FileSource source) implements Input {
        @Override
        public Frame frame() {
            return Frame.scan(source);
        }

        @Override
        public Flux<GpuTable> read(GpuContext gpu) {
            return source.read(gpu);
        }

        @Override
        public Mono<Schema> schema() {
            return source.schema();
        }

        @Override
        public Mono<Long> byteSize() {
            return source.byteSize();
        }

        @Override
        public Input select(List<String> columns) {
            return new Files(source.select(columns));
        }
    }

    record Table(IcebergSource source) implements Input {
        @Override
        public Frame frame() {
            return source.frame();
        }

        @Override
        public Flux<GpuTable> read(GpuContext gpu) {
            return source.read(gpu);
        }

        @Override
        public Mono<Schema> schema() {
            return source.schema();
        }

        @Override
        public Mono<Long> byteSize() {
            return source.byteSize();
        }

        @Override
        public Input select(List<String> columns) {
            return new Table(source.select(columns));
        }
    }
}
