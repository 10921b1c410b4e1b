package io.tailrace.storage;

import io.tailrace.model.TableChange;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Which of its sources' statements a table has followed, and how far it is with the next. */
public final class AppliedDdl {
  /**
   * A statement that is half followed. No writer goes on with the table until it is finished.
   *
   * @param renamed whether the columns have their new names already
   * @param cursor the row key, as text, up to which the rows are done, or empty before the first
   *     page
   * @param keptRows whether later rows were found that need the old table or column to stay
   */
  public record Pass(boolean renamed, List<String> cursor, boolean keptRows) {
    public static final Pass START = new Pass(false, List.of(), false);
  }

  private final Set<Long> done = new TreeSet<>();
  private final Map<Long, Pass> begun = new TreeMap<>();

  public boolean has(TableChange step) {
    return done.contains(step.id());
  }

  public Optional<Pass> pass(TableChange step) {
    return Optional.ofNullable(begun.get(step.id()));
  }

  public void advance(TableChange step, Pass pass) {
    begun.put(step.id(), pass);
  }

  public void finish(TableChange step) {
    begun.remove(step.id());
    done.add(step.id());
  }

  void write(BinaryCodec.Out out) {
    out.list(done, out::number);
    out.list(
        begun.entrySet(),
        entry -> {
          Pass pass = entry.getValue();
          out.number(entry.getKey())
              .flag(pass.renamed())
              .list(pass.cursor(), out::text)
              .flag(pass.keptRows());
        });
  }

  static AppliedDdl read(BinaryCodec.In in) {
    AppliedDdl applied = new AppliedDdl();
    applied.done.addAll(in.list(in::number));
    for (int left = in.count(); left > 0; left--) {
      applied.begun.put(in.number(), new Pass(in.flag(), in.list(in::text), in.flag()));
    }
    return applied;
  }
}
