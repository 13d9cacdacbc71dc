/** The embedding workflow beside PyTorch and scikit-learn: assignment, k-means, de-duplication and search. */
@NullMarked
package dev.reactorgpu.jmh.embeddings;

import org.jspecify.annotations.NullMarked;
