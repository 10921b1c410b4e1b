package io.tailrace.decode.file;

import java.io.InputStream;

/**
 * A range of a file, fetched in pieces. No connection stays open while the destination is slow, and
 * a piece that fails is fetched again by itself.
 */
final class RangeInput extends InputStream {
  private final DataFile file;
  private final long end;
  private final int pieceSize;
  private long next;
  private byte[] piece = new byte[0];
  private int used;

  RangeInput(DataFile file, long start, long end, int pieceSize) {
    this.file = file;
    this.next = start;
    this.end = end;
    this.pieceSize = pieceSize;
  }

  @Override
  public int read() {
    return fill() ? piece[used++] & 0xff : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) {
    if (length == 0) {
      return 0;
    }
    if (!fill()) {
      return -1;
    }
    int count = Math.min(length, piece.length - used);
    System.arraycopy(piece, used, target, offset, count);
    used += count;
    return count;
  }

  private boolean fill() {
    if (used == piece.length && next < end) {
      piece = file.read(next, (int) Math.min(pieceSize, end - next));
      next += piece.length;
      used = 0;
    }
    return used < piece.length;
  }
}
