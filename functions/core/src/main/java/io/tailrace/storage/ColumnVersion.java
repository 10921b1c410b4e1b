package io.tailrace.storage;

import io.tailrace.model.Position;
import io.tailrace.model.Precedence;

/**
 * Which change a stored value came from.
 *
 * @param inherited whether that change was a key change that left the value under the old key
 * @param missing whether the value has not arrived, so that NULL stands in for it
 */
public record ColumnVersion(Position position, boolean inherited, boolean missing) {
  public static final ColumnVersion MISSING = new ColumnVersion(Position.NONE, false, true);

  public static ColumnVersion of(Position position) {
    return new ColumnVersion(position, false, false);
  }

  /** Whether a value of this version replaces a stored one. */
  public boolean replaces(ColumnVersion stored) {
    if (inherited && stored.inherited && Precedence.sameMoment(position, stored.position)) {
      return !missing;
    }
    return !equals(MISSING) && Precedence.supersedes(position, stored.position);
  }

  public boolean isInheritedAt(Position keyChange) {
    return inherited && Precedence.sameMoment(position, keyChange);
  }

  void write(BinaryCodec.Out out) {
    out.position(position).flag(inherited).flag(missing);
  }

  static ColumnVersion read(BinaryCodec.In in) {
    return new ColumnVersion(in.position(), in.flag(), in.flag());
  }
}
