package dev.reactorgpu.io.internal.dataset;

import dev.reactorgpu.error.DatasetException;
import java.util.function.Supplier;

/** A question to a storage that may be asked ahead of need. If it fails, only a caller that wants the answer learns so. */
final class Lookup<T> {
    private Supplier<T> answer;

    Lookup(Supplier<T> question) {
        answer = question;
    }

    /** Asks now, and keeps the outcome. */
    synchronized void run() {
        try {
            T value = answer.get();
            answer = () -> value;
        } catch (DatasetException e) {
            answer = () -> {
                throw e;
            };
        }
    }

    synchronized T get() {
        return answer.get();
    }
}
