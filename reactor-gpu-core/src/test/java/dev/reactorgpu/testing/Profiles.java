package dev.reactorgpu.testing;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Random records with arrays, enums, UUIDs, offset times and maps, at the top and nested, with nulls everywhere. */
public final class Profiles {
    public enum Tier {
        FREE,
        PAID {
            @Override
            public String toString() {
                return "not its name";
            }
        }
    }

    public record Device(UUID id, Tier tier, float[] vector, int slot, Map<String, long[]> counts) {}

    public record Primitives(
            boolean[] flags,
            char[] letters,
            short[] shorts,
            int[] ints,
            long[] longs,
            float[] floats,
            double[] doubles,
            byte[] bytes) {}

    public record Profile(
            int number,
            UUID id,
            Tier tier,
            OffsetDateTime seen,
            float[] vector,
            Primitives arrays,
            float[][] matrix,
            List<UUID> friends,
            Map<Tier, List<OffsetDateTime>> visits,
            Map<UUID, Device> devices,
            Device[] spares) {}

    private final Random random;
    private int number;

    private Profiles(long seed) {
        random = new Random(seed);
    }

    public static List<Profile> random(long seed, int count) {
        return Stream.generate(new Profiles(seed)::profile).limit(count).toList();
    }

    /** Spells a value with all that is in it, since records compare their arrays by identity. */
    public static String spell(Object value) {
        if (value instanceof Record record) {
            return Stream.of(record.getClass().getRecordComponents())
                    .map(component -> {
                        try {
                            return component.getName() + "="
                                    + spell(component.getAccessor().invoke(record));
                        } catch (ReflectiveOperationException e) {
                            throw new IllegalStateException(e);
                        }
                    })
                    .toList()
                    .toString();
        } else if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> spell(entry.getKey()) + ":" + spell(entry.getValue()))
                    .toList()
                    .toString();
        } else if (value instanceof List<?> list) {
            return list.stream().map(Profiles::spell).toList().toString();
        }
        return value instanceof Object[] array
                ? spell(Arrays.asList(array))
                : Arrays.deepToString(new Object[] {value});
    }

    private Profile profile() {
        return new Profile(
                number++,
                maybe(this::id),
                maybe(this::tier),
                maybe(this::time),
                maybe(this::floats),
                maybe(this::arrays),
                maybe(() -> list(this::floats).toArray(float[][]::new)),
                maybe(() -> list(this::id)),
                maybe(() -> map(this::tier, () -> list(this::time))),
                maybe(() -> map(this::id, this::device)),
                maybe(() -> list(this::device).toArray(Device[]::new)));
    }

    private Device device() {
        return new Device(
                maybe(this::id),
                maybe(this::tier),
                maybe(this::floats),
                random.nextInt(),
                maybe(() -> map(() -> "東" + random.nextInt(9), this::longs)));
    }

    private Primitives arrays() {
        return new Primitives(
                maybe(() -> Arrays.copyOf(new boolean[] {true, random.nextBoolean(), false}, size())),
                maybe(() -> Arrays.copyOf(new char[] {Character.MAX_VALUE, 'a', (char) random.nextInt(128)}, size())),
                maybe(() -> Arrays.copyOf(new short[] {Short.MIN_VALUE, (short) random.nextInt(), 1}, size())),
                maybe(() -> random.ints(size()).toArray()),
                maybe(this::longs),
                maybe(this::floats),
                maybe(() -> random.doubles(size()).toArray()),
                maybe(() -> Arrays.copyOf(new byte[] {-1, (byte) random.nextInt(), 0}, size())));
    }

    private float[] floats() {
        return Arrays.copyOf(new float[] {random.nextFloat(), -0f, Float.NaN}, size());
    }

    private long[] longs() {
        return random.longs(size()).toArray();
    }

    private UUID id() {
        return new UUID(random.nextLong(), random.nextLong());
    }

    private Tier tier() {
        return random.nextBoolean() ? Tier.FREE : Tier.PAID;
    }

    private OffsetDateTime time() {
        return Instant.ofEpochSecond(random.nextInt(), 1000L * random.nextInt(1_000_000))
                .atOffset(ZoneOffset.UTC);
    }

    private int size() {
        return random.nextInt(4);
    }

    private <T> T maybe(Supplier<T> value) {
        return random.nextInt(5) == 0 ? null : value.get();
    }

    private <T> List<T> list(Supplier<T> element) {
        return Stream.generate(() -> maybe(element)).limit(size()).toList();
    }

    private <K, V> Map<K, V> map(Supplier<K> key, Supplier<V> value) {
        Map<K, V> map = new LinkedHashMap<>();
        for (int left = size(); left > 0; left--) {
            map.put(key.get(), maybe(value));
        }
        return map;
    }
}
