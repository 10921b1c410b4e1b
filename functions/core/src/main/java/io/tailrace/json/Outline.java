package io.tailrace.json;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.SerializableString;
import tools.jackson.core.io.SerializedString;

/**
 * The names that the last object at one place in a stream of records had. The next nearly always
 * has the same, which the parser confirms faster than it reads them. For one thread at a time.
 */
public final class Outline {
  /** Reaches a row inside a payload inside a record. */
  private static final int LEVELS = 3;

  /** A wider object is a row and no envelope, so its members are values of any shape. */
  private static final int WIDEST_ENVELOPE = 16;

  private static final int MOST_NAMES = 4096;

  private final int levels;
  String[] names = {};
  SerializableString[] spellings = {};
  int[] searchStarts = Fields.FROM_FIRST;
  @Nullable Outline[] members = {};

  public Outline() {
    this(LEVELS);
  }

  private Outline(int levels) {
    this.levels = levels;
  }

  void learn(Fields object) {
    int size = Math.min(object.size(), MOST_NAMES);
    names = new String[size];
    spellings = new SerializableString[size];
    members = new Outline[size];
    Arrays.setAll(names, object::name);
    Arrays.setAll(spellings, i -> new SerializedString(names[i]));
    searchStarts = Fields.searchStarts(names);
    if (levels > 1 && size <= WIDEST_ENVELOPE) {
      Arrays.setAll(members, i -> new Outline(levels - 1));
    }
  }
}
