package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.ops.internal.plan.JoinKind;
import java.util.List;

/** What a step does with inputs that never end. Its first input is the frame that it was called on, and a second is the other frame. */
public enum Streaming {
    /** It needs the end of every input. */
    WAITS,
    /** It streams the first input, and its output is then endless too. */
    FIRST,
    SECOND,
    /** It streams the first or the second, but not both. */
    EITHER,
    ALL,
    /** It takes only some rows of the first input, and so ends. */
    ENDS,
    /** Only its plan tells. That is checked when it starts, and so are the steps that follow. */
    AS_PLANNED;

    /** A side streams unless the join must know which rows of the other side never match. */
    public static Streaming of(JoinKind kind) {
        if (kind.left() == JoinKind.Keep.NONE) {
            return kind.right() == JoinKind.Keep.NONE ? EITHER : SECOND;
        }
        return kind.right() == JoinKind.Keep.NONE ? FIRST : WAITS;
    }

    /** Takes the positions of the inputs that are endless. */
    boolean allows(List<Integer> endless) {
        return endless.isEmpty()
                || switch (this) {
                    case WAITS -> false;
                    case FIRST, ENDS -> endless.equals(List.of(0));
                    case SECOND -> endless.equals(List.of(1));
                    case EITHER -> endless.size() == 1 && endless.get(0) < 2;
                    case ALL, AS_PLANNED -> true;
                };
    }
}
