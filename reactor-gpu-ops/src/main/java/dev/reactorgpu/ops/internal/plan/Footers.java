package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.io.internal.scan.DatasetStatistics;
import dev.reactorgpu.io.internal.scan.Survey;
import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a query has learnt of a source's footers. The statistics travel with a plan, and the footers stay in the process. */
public final class Footers implements Serializable {
    private final DatasetStatistics statistics;
    private final transient @Nullable Survey survey;

    public Footers(DatasetStatistics statistics) {
        this.statistics = statistics;
        survey = null;
    }

    public Footers(Survey survey) {
        statistics = survey.statistics();
        this.survey = survey.isComplete() ? survey : null;
    }

    public DatasetStatistics statistics() {
        return statistics;
    }

    /** All the row groups, if a scan need not look for them again. */
    public Optional<Survey> survey() {
        return Optional.ofNullable(survey);
    }
}
