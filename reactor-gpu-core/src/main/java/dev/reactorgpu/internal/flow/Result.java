package dev.reactorgpu.internal.flow;

import dev.reactorgpu.internal.util.Resource;
import java.util.List;

/** What takes a task's place in its stage's order: first the items, then the output of the further tasks. */
public record Result<O extends Resource>(List<O> items, List<Task<O>> tasks) {
    public static <O extends Resource> Result<O> nothing() {
        return new Result<>(List.of(), List.of());
    }

    public static <O extends Resource> Result<O> of(O item) {
        return new Result<>(List.of(item), List.of());
    }

    public static <O extends Resource> Result<O> then(Task<O> task) {
        return new Result<>(List.of(), List.of(task));
    }

    public static <O extends Resource> Result<O> then(List<Task<O>> tasks) {
        return new Result<>(List.of(), tasks);
    }
}
