package io.tailrace.catalog;

import io.tailrace.fold.Coverage;
import io.tailrace.fold.Health;
import io.tailrace.fold.Mark;
import io.tailrace.fold.Truncation;
import io.tailrace.fold.Wire;
import io.tailrace.model.Position;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What all writers of a table must agree on. Each commit replaces it, and only if its token is the
 * one that the writer last saw, which is how writers learn of each other.
 */
public final class Progress {
  long token;
  long appliedAt;
  private long schemaVersion;
  private long upheavals;
  private boolean hasMoves;
  private long hashShape;
  private Mark mark = new Mark();
  private Health health = new Health();
  private Coverage coverage = new Coverage();
  private List<Truncation> truncations = new ArrayList<>();

  /** The newest version of the table that any writer has used. */
  public long schemaVersion() {
    return schemaVersion;
  }

  public void writtenAs(long version) {
    schemaVersion = version;
  }

  /**
   * Counts truncates, key changes and repairs, which a writer that missed one cannot make up for.
   */
  public long upheavals() {
    return upheavals;
  }

  public void upheaval() {
    upheavals++;
  }

  /** Whether any key change has been remembered, so that a late change must look for one. */
  public boolean hasMoves() {
    return hasMoves;
  }

  public void rowMoved() {
    hasMoves = true;
    upheaval();
  }

  /** In a keyless table, the columns over which every row's hash was taken, or 0 at first. */
  public long hashShape() {
    return hashShape;
  }

  public void hashedAs(long shape) {
    hashShape = shape;
  }

  public Health health() {
    return health;
  }

  public Coverage coverage() {
    return coverage;
  }

  /** Whether both have the same health and coverage. */
  public boolean hasFindingsOf(Progress other) {
    return Arrays.equals(encodeFindings(), other.encodeFindings());
  }

  public void takeFindingsOf(Progress other) {
    health = other.health;
    coverage = other.coverage;
  }

  /** Stored apart from the rest, so that a release that knows only format 1 leaves it alone. */
  byte[] encodeFindings() {
    Wire.Out out = new Wire.Out();
    health.write(out);
    coverage.write(out);
    return out.bytes();
  }

  public Mark mark() {
    return mark;
  }

  /** The latest of each source, or in a history table all of them. */
  public List<Truncation> truncations() {
    return truncations;
  }

  public boolean isTruncated(int source, Position position) {
    for (Truncation truncation : truncations) {
      if (truncation.covers(source, position)) {
        return true;
      }
    }
    return false;
  }

  public Progress copy() {
    return decode(token, appliedAt, encode(), encodeFindings());
  }

  byte[] encode() {
    Wire.Out out =
        new Wire.Out().number(schemaVersion).number(upheavals).flag(hasMoves).number(hashShape);
    mark.write(out);
    return out.list(truncations, t -> out.number(t.source()).position(t.position())).bytes();
  }

  static Progress decode(long token, long appliedAt, byte[] state, byte @Nullable [] findings) {
    Wire.In in = new Wire.In(state);
    Progress progress = new Progress();
    progress.token = token;
    progress.appliedAt = appliedAt;
    progress.schemaVersion = in.number();
    progress.upheavals = in.number();
    progress.hasMoves = in.flag();
    progress.hashShape = in.number();
    progress.mark = Mark.read(in);
    progress.truncations = in.list(() -> new Truncation(in.count(), in.position()));
    if (findings != null) {
      Wire.In rest = new Wire.In(findings);
      progress.health = Health.read(rest);
      progress.coverage = Coverage.read(rest);
    }
    return progress;
  }
}
