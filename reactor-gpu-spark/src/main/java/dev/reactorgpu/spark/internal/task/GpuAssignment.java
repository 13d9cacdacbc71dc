package dev.reactorgpu.spark.internal.task;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import dev.reactorgpu.error.GpuException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hides all GPUs from CUDA but the one that Spark assigned, so that every thread and library in the process uses it. */
final class GpuAssignment {
    private static final String VISIBLE = "CUDA_VISIBLE_DEVICES";
    private static final String REMEDY =
            " Set spark.executor.resource.gpu.amount to 1, and spark.task.resource.gpu.amount to 1 or less.";

    private static @Nullable String used;

    private GpuAssignment() {}

    /** The first call must come before CUDA starts. */
    static synchronized void use(List<String> addresses) {
        if (addresses.size() != 1 || (used != null && !used.equals(addresses.get(0)))) {
            throw new GpuException("An executor drives one GPU, but Spark assigned " + addresses
                    + (used == null ? "." : " after " + used + ".") + REMEDY);
        } else if (used == null && Platform.isLinux()) {
            // Spark's addresses are those of nvidia-smi, which counts in the order of the bus.
            setEnvironment("CUDA_DEVICE_ORDER", "PCI_BUS_ID", false);
            setEnvironment(VISIBLE, choose(addresses.get(0), System.getenv(VISIBLE)), true);
        }
        used = addresses.get(0);
    }

    /** A container may already list its GPUs by other names. An address is then a position in that list. */
    static String choose(String address, @Nullable String visible) {
        List<String> listed =
                visible == null ? List.of(address) : List.of(visible.strip().split("\\s*,\\s*"));
        if (listed.contains(address)) {
            return address;
        } else if (address.matches("[0-9]{1,4}") && Integer.parseInt(address) < listed.size() && !listed.contains("")) {
            return listed.get(Integer.parseInt(address));
        }
        throw new GpuException("Spark assigned GPU " + address + ", but " + VISIBLE + " is \"" + visible + "\".");
    }

    private static void setEnvironment(String name, String value, boolean replace) {
        if (NativeLibrary.getInstance("c").getFunction("setenv").invokeInt(new Object[] {name, value, replace ? 1 : 0})
                != 0) {
            throw new GpuException(name + " could not be set.");
        }
    }
}
