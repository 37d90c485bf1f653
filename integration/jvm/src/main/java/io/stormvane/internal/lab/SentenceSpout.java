package io.stormvane.internal.lab;

import java.util.Random;
import java.util.StringJoiner;
import org.apache.storm.tuple.Values;

/** Emits sentences of made-up words. */
final class SentenceSpout extends TrackedSpout {
    private static final long serialVersionUID = 1L;
    private static final int SENTENCES = 1024;
    private static final int WORDS_PER_SENTENCE = 6;
    private static final int VOCABULARY = 5000;

    private transient String[] sentences;

    SentenceSpout(int perSecond) {
        super("sentence", perSecond);
    }

    @Override
    void prepare(Random random) {
        sentences = new String[SENTENCES];
        for (int i = 0; i < SENTENCES; i++) {
            StringJoiner sentence = new StringJoiner(" ");
            random.ints(WORDS_PER_SENTENCE, 0, VOCABULARY).forEach(word -> sentence.add("word" + word));
            sentences[i] = sentence.toString();
        }
    }

    @Override
    Values tuple(long number) {
        return new Values(sentences[(int) (number % SENTENCES)]);
    }
}
