package dev.reactorgpu.ops.internal.vector;

import java.io.Serializable;

/** The first serialized form of centroids. Stored streams name this class and its components, so none can be renamed. */
@SuppressWarnings("ArrayRecordComponent")
public record CentroidMatrix(int count, int width, float[] values) implements Serializable {}
