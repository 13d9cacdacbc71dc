package dev.reactorgpu.spark.internal.driver;

import dev.reactorgpu.io.internal.write.WriteHandle;
import dev.reactorgpu.spark.internal.block.BlockSource;
import dev.reactorgpu.spark.internal.ship.TaskSerialization;
import dev.reactorgpu.spark.internal.stage.CachedPart;
import dev.reactorgpu.spark.internal.stage.InputLocation;
import dev.reactorgpu.spark.internal.stage.Output;
import dev.reactorgpu.spark.internal.stage.TaskPlan;
import dev.reactorgpu.spark.internal.task.ContextSettings;
import dev.reactorgpu.spark.internal.task.TaskIo;
import dev.reactorgpu.spark.internal.task.TaskRun;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.util.CollectionAccumulator;
import scala.Tuple2;

/** The things that a task can be asked to do. */
final class TaskBodies {
    private TaskBodies() {}

    /** Runs a plan into a shuffle. */
    static StageRdd.Body routing(ContextSettings settings, Output output, CollectionAccumulator<byte[]> reports) {
        byte[] packedSettings = TaskSerialization.pack(settings);
        byte[] packedOutput = TaskSerialization.pack(output);
        return (serialized, io) -> map(
                start(packedSettings, io)
                        .route(
                                plan(serialized),
                                TaskSerialization.unpack(packedOutput, Output.class),
                                report -> reports.add(TaskSerialization.pack(report))),
                routed -> new Tuple2<>(routed.getKey(), routed.getValue().encode()));
    }

    /** Runs a plan into staged files, and gives their list. */
    static StageRdd.Body staging(ContextSettings settings, WriteHandle handle, boolean keepsSchema) {
        byte[] packedSettings = TaskSerialization.pack(settings);
        byte[] packedHandle = TaskSerialization.pack(handle);
        return (serialized, io) -> only(start(packedSettings, io)
                .stage(plan(serialized), TaskSerialization.unpack(packedHandle, WriteHandle.class), keepsSchema));
    }

    /** Loads the part of a cache that the plan scans, and says what it holds. */
    static StageRdd.Body caching(ContextSettings settings) {
        byte[] packedSettings = TaskSerialization.pack(settings);
        return (serialized, io) -> only(start(packedSettings, io)
                .load(plan(serialized).leaves(CachedPart.class).findFirst().orElseThrow()));
    }

    /** Gives the blocks of the locations that the task is given. It needs no GPU. */
    static StageRdd.Body fetching() {
        return (serialized, io) -> {
            List<Tuple2<Integer, byte[]>> all = new ArrayList<>();
            for (InputLocation location : TaskSerialization.unpack(serialized, InputLocation[].class)) {
                BlockSource source = io.inputs().apply(location);
                source.forEach(
                        block -> all.add(new Tuple2<>(0, block.fetched(source).encode())));
            }
            return all.iterator();
        };
    }

    private static TaskRun start(byte[] settings, TaskIo io) {
        return new TaskRun(TaskSerialization.unpack(settings, ContextSettings.class), io);
    }

    private static TaskPlan plan(byte[] serialized) {
        return TaskSerialization.unpackDeep(serialized, TaskPlan.class);
    }

    private static Iterator<Tuple2<Integer, byte[]>> only(Object result) {
        return List.of(new Tuple2<>(0, TaskSerialization.pack(result))).iterator();
    }

    private static <A, B> Iterator<B> map(Iterator<A> items, Function<A, B> change) {
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return items.hasNext();
            }

            @Override
            public B next() {
                return change.apply(items.next());
            }
        };
    }
}
