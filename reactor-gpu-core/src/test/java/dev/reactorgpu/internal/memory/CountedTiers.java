package dev.reactorgpu.internal.memory;

import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.field;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.cpu.CpuBackend;
import dev.reactorgpu.internal.cpu.CpuBatch;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.internal.spill.SpillStore;
import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.internal.util.Counters;
import dev.reactorgpu.internal.util.Resource;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.types.pojo.Schema;

/** Tiers on the CPU backend whose steps the test runs itself. All sizes are in units. Closing it checks for leaks. */
final class CountedTiers implements Resource {
    private static final int ROWS_IN_UNIT = 8;
    private static final long UNIT = ROWS_IN_UNIT * Long.BYTES;
    private static final Schema SCHEMA = new Schema(List.of(field("n", INT64)));
    private static final int STREAMS = 4;
    private static final int QUEUED = 32;

    private final BufferAllocator scratch = new RootAllocator();
    private final BufferAllocator pageable = new RootAllocator();
    private final BufferAllocator pinned = new RootAllocator();
    private final Counters counters = new Counters();
    private final AtomicLong downloaded = new AtomicLong();
    private final AtomicLong fromPinned = new AtomicLong();
    private final AtomicLong fromPageable = new AtomicLong();
    private final AtomicLong intoPinned = new AtomicLong();
    private final AtomicLong values = new AtomicLong();
    private final Map<TableCell, Long> open = new ConcurrentHashMap<>();
    private final CpuBackend device;
    private final Tiers tiers;

    /** {@code intoPinned} has all that was written there: downloads, reads from disk and moves from pageable memory. */
    record Moved(long downloaded, long fromPinned, long fromPageable, long intoPinned, long toDisk, long fromDisk) {
        long uploaded() {
            return fromPinned + fromPageable;
        }
    }

    CountedTiers(long deviceUnits, long hostUnits, long diskUnits, Path folder) {
        // Arrow rounds each allocation up to a power of two, which is no concern of the policy.
        device = new CpuBackend(4 * deviceUnits * UNIT);
        SpillStore store = new SpillStore(
                pageable,
                bytes -> {
                    intoPinned.addAndGet(bytes);
                    return pinned.buffer(bytes);
                },
                hostUnits * UNIT,
                folder,
                diskUnits * UNIT,
                counters);
        tiers = new Tiers(
                counting(), new MemorySemaphore(deviceUnits * UNIT, STREAMS), store, counters, () -> () -> {});
    }

    private Backend counting() {
        return (Backend) Proxy.newProxyInstance(
                Backend.class.getClassLoader(), new Class<?>[] {Backend.class}, (proxy, method, arguments) -> {
                    Object result;
                    try {
                        result = method.invoke(device, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                    if (result instanceof HostTable table) {
                        downloaded.addAndGet(table.bytes());
                    } else if (method.getName().equals("upload") && arguments[0] instanceof HostTable table) {
                        BufferAllocator from =
                                table.column(0).data().getReferenceManager().getAllocator();
                        (from.equals(pinned) ? fromPinned : fromPageable).addAndGet(table.bytes());
                    }
                    return result;
                });
    }

    Moved during(Runnable work) {
        List.of(downloaded, fromPinned, fromPageable, intoPinned).forEach(count -> count.set(0));
        long toDisk = counters.get(Counter.SPILLED_TO_DISK_BYTES);
        long fromDisk = counters.get(Counter.READ_FROM_SPILL_FILE_BYTES);
        work.run();
        return new Moved(
                downloaded.get() / UNIT,
                fromPinned.get() / UNIT,
                fromPageable.get() / UNIT,
                intoPinned.get() / UNIT,
                (counters.get(Counter.SPILLED_TO_DISK_BYTES) - toDisk) / UNIT,
                (counters.get(Counter.READ_FROM_SPILL_FILE_BYTES) - fromDisk) / UNIT);
    }

    long spilled() {
        return counters.get(Counter.SPILLED_BYTES) / UNIT;
    }

    static long onDevice(List<TableCell> cells) {
        return cells.stream()
                        .filter(TableCell::isOnDevice)
                        .mapToLong(TableCell::bytes)
                        .sum()
                / UNIT;
    }

    /** A step that stays granted until the test finishes it. */
    CompletableFuture<Reservation> ask(Activity pipeline, long units, List<TableCell> inputs, boolean source) {
        CompletableFuture<Reservation> grant = new CompletableFuture<>();
        tiers.semaphore().acquire(new Request(pipeline, 0, units * UNIT, inputs, source, false), grant::complete);
        return grant;
    }

    Reservation queue(List<TableCell> inputs, long units) {
        return tiers.semaphore()
                .acquire(new Request(new Activity(), 0, units * UNIT, inputs, false, false), grant -> {});
    }

    /** Runs a granted step, and checks the values of its inputs. */
    <T> T finish(Reservation grant, Function<Reservation, T> work) {
        try (grant) {
            grant.spillVictims();
            grant.restoreInputs();
            for (TableCell input : grant.request.inputs()) {
                assertThat(CpuBatch.tableOf(input.batch()).column(0).getLong(input.rows() - 1))
                        .isEqualTo(open.get(input));
            }
            return work.apply(grant);
        } finally {
            grant.request.pipeline().exit();
        }
    }

    void step(long units, List<TableCell> inputs) {
        finish(ask(new Activity(), units, inputs, false).join(), grant -> grant);
    }

    TableCell table(long units) {
        return finish(ask(new Activity(), units, List.of(), false).join(), grant -> {
            long value = values.incrementAndGet();
            int rows = (int) units * ROWS_IN_UNIT;
            try (TableBuilder builder = new TableBuilder(SCHEMA.getFields(), scratch)) {
                for (int row = 0; row < rows; row++) {
                    builder.column(0).appendLong(value);
                }
                try (HostTable table = builder.build(rows)) {
                    TableCell cell = TableCell.onDevice(tiers, device.upload(table, SCHEMA), SCHEMA, "test", grant);
                    open.put(cell, value);
                    return cell;
                }
            }
        });
    }

    /** Tables of one unit each. */
    List<TableCell> tables(int count) {
        List<TableCell> cells = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            cells.add(table(1));
        }
        return cells;
    }

    List<TableCell> cache(int count) {
        List<TableCell> cells = tables(count);
        cells.forEach(TableCell::markCached);
        return cells;
    }

    void scan(List<TableCell> cells) {
        cells.forEach(cell -> step(0, List.of(cell)));
    }

    /** As a pipeline does it, with steps queued ahead and several granted at once. */
    void scanAhead(List<List<TableCell>> segments, long units) {
        Activity pipeline = new Activity();
        Queue<CompletableFuture<Reservation>> queued = new ArrayDeque<>();
        for (List<TableCell> segment : segments) {
            queued.add(ask(pipeline, units, segment, false));
            if (queued.size() == QUEUED) {
                finish(queued.remove().join(), grant -> grant);
            }
        }
        queued.forEach(next -> finish(next.join(), grant -> grant));
    }

    void checkHostCopy(TableCell cell) {
        try (HostTable copy = cell.copyToHost(scratch::buffer)) {
            assertThat(copy.column(0).getLong(0)).isEqualTo(open.get(cell));
        }
    }

    void free(List<TableCell> cells) {
        cells.forEach(open::remove);
        cells.forEach(TableCell::release);
    }

    @Override
    public void close() {
        free(List.copyOf(open.keySet()));
        assertThat(tiers.semaphore().used()).isZero();
        assertThat(tiers.semaphore().tables()).isZero();
        assertThat(tiers.spillStore().diskBytes()).isZero();
        device.close();
        List.of(scratch, pageable, pinned).forEach(BufferAllocator::close);
    }
}
