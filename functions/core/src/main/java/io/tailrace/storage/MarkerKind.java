package io.tailrace.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.model.Digest;

/** The kinds of marker, each with the letter that its stored keys start with. */
public enum MarkerKind {
  DELETE('d'),
  KEY_CHANGE('m'),
  DEPARTURE('p'),
  TAKEN('t'),
  ROW_COUNTS('y'),
  /** In a history table, which version of a key is the last, while none is current. */
  LAST_VERSION('l'),
  /** Under a digest of an erased key, the newest change that was erased. */
  ERASURE('e');

  public static final int LONGEST_KEY = 80;

  private final char letter;

  MarkerKind(char letter) {
    this.letter = letter;
  }

  public boolean expires() {
    return this != ERASURE;
  }

  /** What the stored keys of short names, and of long ones, start with. */
  public byte[] letters() {
    return new byte[] {(byte) letter, (byte) Character.toUpperCase(letter)};
  }

  /** A short name stays as it is, so that neighbouring keys share the index's pages. */
  public byte[] key(String name) {
    byte[] plain = (letter + name).getBytes(UTF_8);
    return plain.length <= LONGEST_KEY
        ? plain
        : (Character.toUpperCase(letter) + new Digest().add(name).hex(20)).getBytes(UTF_8);
  }
}
