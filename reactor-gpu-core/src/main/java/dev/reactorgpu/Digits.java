package dev.reactorgpu;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The type of a record's {@code BigDecimal} values in {@link GpuContext#fromRecords}. One that does not fit is an error. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Digits {
    /** From 1 to 38. */
    int precision();

    int scale();
}
