package dev.reactorgpu.internal.util;

/** Finds the user's code on the stack, to say where a table or an operator was made. */
public final class CallSite {
    private CallSite() {}

    /** Returns the file and line that called the public class that calls this method. */
    public static String callerOf(Class<?> api) {
        return StackWalker.getInstance()
                .walk(frames -> frames.skip(1)
                        .filter(frame -> !frame.getClassName().equals(api.getName()))
                        .findFirst())
                .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
                .orElse("an unknown place");
    }
}
