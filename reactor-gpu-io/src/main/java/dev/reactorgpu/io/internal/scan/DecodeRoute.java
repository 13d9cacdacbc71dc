package dev.reactorgpu.io.internal.scan;

/** Which decoder a column gets on the GPU backend, and why it is not the fastest. */
enum DecodeRoute {
    KERNELS(Decoder.KERNELS, ""),

    CUDF_CODEC(Decoder.CUDF, "gzip or LZ4"),
    CUDF_TYPE(Decoder.CUDF, "type"),
    NO_NVRTC(Decoder.CUDF, "no NVRTC"),
    PAGE_LIMITS(Decoder.CUDF, "too many or too large pages"),
    LARGER_THAN_BATCH(Decoder.CUDF, "row group larger than a batch"),

    HOST_CODEC(Decoder.HOST, "codec"),
    HOST_TYPE(Decoder.HOST, "type"),
    CONVERSION(Decoder.HOST, "other type or fields than the schema"),
    UNEXPECTED_NULLS(Decoder.HOST, "nulls that the schema forbids"),
    UNSAFE_FOR_CUDF(Decoder.HOST, "unsafe for cuDF"),
    LARGER_THAN_BUDGET(Decoder.HOST, "row group larger than the budget"),
    FEW_ROWS(Decoder.HOST, "few rows wanted"),
    UNUSUAL_PAGE(Decoder.HOST, "unusual or damaged page"),
    OLD_CALENDAR(Decoder.HOST, "old calendar"),
    OTHER_COLUMN(Decoder.HOST, "with another column");

    enum Decoder {
        KERNELS("kernels"),
        CUDF("cuDF"),
        HOST("host");

        private final String label;

        Decoder(String label) {
            this.label = label;
        }
    }

    final Decoder decoder;

    /** Its key in {@code GpuStats.decodedColumns()}. */
    final String label;

    DecodeRoute(Decoder decoder, String reason) {
        this.decoder = decoder;
        label = reason.isEmpty() ? decoder.label : decoder.label + ": " + reason;
    }
}
