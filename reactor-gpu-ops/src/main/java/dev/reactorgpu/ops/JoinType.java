package dev.reactorgpu.ops;

/** Which rows a join gives. A null key matches nothing. */
public enum JoinType {
    INNER,
    LEFT,
    RIGHT,
    FULL,
    /** Each left row that has a match, once. */
    SEMI,
    /** Each left row that has none. That is SQL's NOT EXISTS, and not its NOT IN. */
    ANTI
}
