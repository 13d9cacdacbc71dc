package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.source.RowCheck;
import java.util.List;
import java.util.function.Consumer;

/**
 * A scan below a join's probe side that has all its keys, and so could look them up before it reads its other columns.
 *
 * @param keys the scan's column for each key
 * @param rows how many the scan has, or NaN
 */
public record KeyLookup(List<Symbol> keys, double rows, Consumer<RowCheck> listener) {}
