/** A service that queries, exports, ingests and clusters the Parquet datasets in one folder. */
@NullMarked
package dev.reactorgpu.examples.service;

import org.jspecify.annotations.NullMarked;
