package io.tailrace.storage;

import io.tailrace.model.Position;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What all writers of a table must agree on. Each commit replaces it, and only if its token is the
 * one that the writer last saw, which is how writers learn of each other.
 */
public final class TableState {
  private long token;
  private long appliedAt;
  private long schemaVersion;
  private long epoch;
  private boolean hasKeyChanges;
  private long hashShape;
  private HighWatermark watermark = new HighWatermark();
  private Health health = new Health();
  private Coverage coverage = new Coverage();
  private Removals removals = new Removals();
  private ShapeHistory shapes = new ShapeHistory();
  private AppliedDdl appliedDdl = new AppliedDdl();
  private Floors floors = Floors.NONE;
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
  public long epoch() {
    return epoch;
  }

  public void nextEpoch() {
    epoch++;
  }

  /** Whether any key change has been remembered, so that a late change must look for one. */
  public boolean hasKeyChanges() {
    return hasKeyChanges;
  }

  public void keyChanged() {
    hasKeyChanges = true;
    nextEpoch();
  }

  /** In a keyless table, the columns over which every row's hash was taken, or 0 at first. */
  public long hashShape() {
    return hashShape;
  }

  /** Its rows were changed in place, so their hashes cannot be trusted. Shapes are odd. */
  public void outdateHashes() {
    hashShape = 2;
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

  public Removals removals() {
    return removals;
  }

  public Floors floors() {
    return floors;
  }

  public void floors(Floors raised) {
    floors = raised;
    nextEpoch();
  }

  public ShapeHistory shapes() {
    shapes.start(watermark);
    return shapes;
  }

  public AppliedDdl appliedDdl() {
    return appliedDdl;
  }

  /** Whether both have found the same of their table's gaps. */
  public boolean hasFindingsOf(TableState other) {
    return Arrays.equals(encodeFindings(), other.encodeFindings());
  }

  public void takeFindingsOf(TableState other) {
    health = other.health;
    coverage = other.coverage;
    removals = other.removals;
    shapes = other.shapes;
  }

  /** Stored apart from the rest, so that a release that knows only format 1 leaves it alone. */
  public byte[] encodeFindings() {
    return encodeFindings(shapes);
  }

  private byte[] encodeFindings(ShapeHistory seen) {
    BinaryCodec.Out out = new BinaryCodec.Out();
    health.write(out);
    coverage.write(out);
    removals.write(out);
    seen.write(out);
    appliedDdl.write(out);
    floors.write(out);
    return out.bytes();
  }

  /** Changes with every commit. */
  public long token() {
    return token;
  }

  /** When it was last committed, in epoch milliseconds, or 0. */
  public long appliedAt() {
    return appliedAt;
  }

  /** Gets it ready to replace the stored one. */
  public void nextToken() {
    token++;
    appliedAt = System.currentTimeMillis();
  }

  public HighWatermark watermark() {
    return watermark;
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

  public TableState copy() {
    // Each transaction makes a copy, and the shapes would be most of the work.
    TableState copy = decode(token, appliedAt, encode(), encodeFindings(new ShapeHistory()));
    copy.shapes = shapes.copy();
    return copy;
  }

  public byte[] encode() {
    BinaryCodec.Out out =
        new BinaryCodec.Out()
            .number(schemaVersion)
            .number(epoch)
            .flag(hasKeyChanges)
            .number(hashShape);
    watermark.write(out);
    return out.list(truncations, truncation -> truncation.write(out)).bytes();
  }

  public static TableState decode(
      long token, long appliedAt, byte[] state, byte @Nullable [] findings) {
    BinaryCodec.In in = new BinaryCodec.In(state);
    TableState decoded = new TableState();
    decoded.token = token;
    decoded.appliedAt = appliedAt;
    decoded.schemaVersion = in.number();
    decoded.epoch = in.number();
    decoded.hasKeyChanges = in.flag();
    decoded.hashShape = in.number();
    decoded.watermark = HighWatermark.read(in);
    decoded.truncations = in.list(() -> Truncation.read(in));
    if (findings != null) {
      BinaryCodec.In rest = new BinaryCodec.In(findings);
      decoded.health = Health.read(rest);
      decoded.coverage = Coverage.read(rest);
      decoded.removals = Removals.read(rest);
      decoded.shapes = ShapeHistory.read(rest);
      decoded.appliedDdl = AppliedDdl.read(rest);
      decoded.floors = Floors.read(rest);
    }
    return decoded;
  }

  /** The earliest position that the truncates so far have spared. */
  public Position afterTruncations(int source) {
    long time = 0;
    long emitted = 0;
    for (Truncation truncation : truncations) {
      if (truncation.source() == source) {
        time = Math.max(time, truncation.position().time());
        emitted = Math.max(emitted, truncation.position().sent());
      }
    }
    return new Position(null, time + 1, 0, 0, emitted + 1, 0);
  }
}
