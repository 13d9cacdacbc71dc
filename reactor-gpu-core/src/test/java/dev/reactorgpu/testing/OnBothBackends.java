package dev.reactorgpu.testing;

import dev.reactorgpu.BackendKind;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs a test with each {@link BackendKind} that computes. {@link Rig} skips the GPU's where there is none. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest(name = "{0}")
@EnumSource(
        value = BackendKind.class,
        names = {"CPU", "GPU"})
public @interface OnBothBackends {}
