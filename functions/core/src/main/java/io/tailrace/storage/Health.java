package io.tailrace.storage;

import io.tailrace.model.Gap;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The gaps that are open in one table. With any, it needs repair. */
public final class Health {
  private static final int MOST_SUBJECTS = 64;

  /** Why a table needs repair, and since when. */
  public record Reason(Gap.Kind kind, Instant since, String detail) {}

  /** The gaps of one kind: some known by their subjects, and some only counted. */
  private static final class Gaps {
    private final Reason reason;

    /** Each subject with its detail, or empty where that is the reason's own. */
    private final Map<Integer, String> subjects = new TreeMap<>();

    private long count;

    Gaps(Reason reason) {
      this.reason = reason;
    }

    /** With the detail of a gap that is still open. */
    Reason current() {
      return count > 0 || subjects.containsValue("")
          ? reason
          : new Reason(reason.kind(), reason.since(), subjects.values().iterator().next());
    }
  }

  private final Map<Gap.Kind, Gaps> open = new EnumMap<>(Gap.Kind.class);

  /** Past the subjects that it can tell apart, only a repair or an operator closes the kind. */
  public void open(Gap gap) {
    Gaps gaps = gapsOf(gap.kind(), gap.detail());
    if (!sample(gap)) {
      gaps.count = Math.max(gaps.count, 1);
    }
  }

  /**
   * Opens a gap unless its kind has enough examples already, and says whether it is noted. That
   * suits a kind whose gaps have one cause, so that all close if these do.
   */
  public boolean sample(Gap gap) {
    Gaps gaps = gapsOf(gap.kind(), gap.detail());
    if (!hasEnoughSamples(gap.kind())) {
      gaps.subjects.putIfAbsent(
          gap.subject().hashCode(), gap.detail().equals(gaps.reason.detail()) ? "" : gap.detail());
    }
    return gaps.subjects.containsKey(gap.subject().hashCode());
  }

  public boolean hasEnoughSamples(Gap.Kind kind) {
    Gaps gaps = open.get(kind);
    return gaps != null && gaps.subjects.size() >= MOST_SUBJECTS;
  }

  public void close(Gap gap) {
    close(gap.kind(), gap.subject());
  }

  public void close(Gap.Kind kind, String subject) {
    Gaps gaps = open.get(kind);
    if (gaps != null) {
      gaps.subjects.remove(subject.hashCode());
      dropIfEmpty(kind, gaps);
    }
  }

  /** Counts gaps that opened, or with a negative number gaps that closed. */
  public void add(Gap.Kind kind, long delta, String detail) {
    if (delta != 0) {
      Gaps gaps = gapsOf(kind, detail);
      gaps.count = Math.max(0, gaps.count + delta);
      dropIfEmpty(kind, gaps);
    }
  }

  /** Moves another table's examples of a kind here, where they can still close one by one. */
  public void takeSamples(Gap.Kind kind, Health other) {
    Gaps theirs = other.open.remove(kind);
    if (theirs != null) {
      Gaps ours = open.computeIfAbsent(kind, first -> new Gaps(theirs.reason));
      ours.subjects.putAll(theirs.subjects);
      ours.count += theirs.count;
    }
  }

  public void clear(Gap.Kind kind) {
    open.remove(kind);
  }

  public void clear() {
    open.clear();
  }

  public boolean has(Gap gap) {
    Gaps gaps = open.get(gap.kind());
    return gaps != null && gaps.subjects.containsKey(gap.subject().hashCode());
  }

  public boolean has(Gap.Kind kind) {
    return open.containsKey(kind);
  }

  /** Empty for a table that is not known to differ from its source. */
  public List<Reason> reasons() {
    return open.values().stream().map(Gaps::current).toList();
  }

  private Gaps gapsOf(Gap.Kind kind, String detail) {
    return open.computeIfAbsent(
        kind,
        first -> new Gaps(new Reason(kind, Instant.now().truncatedTo(ChronoUnit.SECONDS), detail)));
  }

  private void dropIfEmpty(Gap.Kind kind, Gaps gaps) {
    if (gaps.count == 0 && gaps.subjects.isEmpty()) {
      open.remove(kind);
    }
  }

  void write(BinaryCodec.Out out) {
    out.list(
        open.values(),
        gaps -> {
          out.text(gaps.reason.kind().name()).number(gaps.reason.since().getEpochSecond());
          out.text(gaps.reason.detail()).number(gaps.count);
          out.list(
              gaps.subjects.entrySet(),
              subject -> out.id(subject.getKey()).text(subject.getValue()));
        });
  }

  static Health read(BinaryCodec.In in) {
    Health health = new Health();
    for (int left = in.count(); left > 0; left--) {
      Gaps gaps =
          new Gaps(
              new Reason(
                  Gap.Kind.valueOf(in.text()), Instant.ofEpochSecond(in.number()), in.text()));
      gaps.count = in.number();
      for (int subjects = in.count(); subjects > 0; subjects--) {
        gaps.subjects.put(in.count(), in.text());
      }
      health.open.put(gaps.reason.kind(), gaps);
    }
    return health;
  }
}
