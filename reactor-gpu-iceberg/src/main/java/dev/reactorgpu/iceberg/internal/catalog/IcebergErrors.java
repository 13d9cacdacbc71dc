package dev.reactorgpu.iceberg.internal.catalog;

import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.io.internal.compaction.Cancellable;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;

/** Gives the failures of Iceberg's library the table's name and this project's type. */
public final class IcebergErrors {
    private IcebergErrors() {}

    /** Takes an action such as "read the table db.events". */
    public static <T> T guarded(String action, Supplier<T> work) {
        try {
            return work.get();
        } catch (GpuException | CancellationException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new DatasetException("Cannot " + action + ": " + describe(e), e);
        }
    }

    /** The same on a thread that may block, which a cancel does not interrupt. */
    public static <T> Mono<T> inspect(String action, Supplier<T> work) {
        // A failure after a cancel has no subscriber, and Reactor would log it as an error.
        return Cancellable.run("An attempt to " + action, unused -> guarded(action, work));
    }

    /** A catalog's client often keeps the reason in the cause. */
    public static String describe(RuntimeException failure) {
        String message = requireNonNullElse(failure.getMessage(), failure.toString());
        String reason = failure.getCause() == null ? null : failure.getCause().getMessage();
        String text = reason == null || message.contains(reason) ? message : message + " (" + reason + ")";
        return text.endsWith(".") ? text : text + ".";
    }
}
