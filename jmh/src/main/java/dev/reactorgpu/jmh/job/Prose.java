package dev.reactorgpu.jmh.job;

import java.util.Random;
import java.util.SplittableRandom;

/** Makes ASCII text that compresses about as English does: its words follow Zipf's law, and the common ones are short. */
final class Prose {
    private static final String LETTERS =
            "eeeeeeeeeeeetttttttttaaaaaaaaoooooooiiiiiiinnnnnnnsssssshhhhhrrrrrrddddllllcccuuummwwffggyyppbvk";
    private static final int VOCABULARY = 20_000;
    private static final double LENGTH_SIGMA = 0.7;
    /** A word is here as often as it is likely, so that drawing one is a single look-up. */
    private static final String[] WORDS = words();

    private Prose() {}

    private static String[] words() {
        Random random = new Random(2);
        String[] vocabulary = new String[VOCABULARY];
        for (int rank = 1; rank < VOCABULARY; rank++) {
            StringBuilder word = new StringBuilder();
            random.ints(1 + (int) (0.6 * Math.log(rank)) + random.nextInt(3), 0, LETTERS.length())
                    .forEach(letter -> word.append(LETTERS.charAt(letter)));
            vocabulary[rank] = word.append(rank % 20 == 0 ? ". " : " ").toString();
        }
        return random.doubles(1 << 16)
                .mapToObj(share -> vocabulary[(int) Math.pow(VOCABULARY, share)])
                .toArray(String[]::new);
    }

    /** The lengths are log-normal, as those of documents are. */
    static String next(SplittableRandom random, int meanLength) {
        int length = (int) (meanLength * Math.exp(LENGTH_SIGMA * (random.nextGaussian() - LENGTH_SIGMA / 2)));
        StringBuilder text = new StringBuilder(length + 16);
        while (text.length() < length) {
            text.append(WORDS[random.nextInt(WORDS.length)]);
        }
        return text.substring(0, length);
    }
}
