package io.tailrace.cli.input;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.Objects;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;

/**
 * Unpacks a gzip stream that can be read only once. Each member waits in a temporary file until its
 * checksum has been compared, so that no damaged value gets out.
 */
final class VerifiedGzip extends InputStream {
  private final String name;
  private final InputStream source;
  private final FileChannel member;

  /** The source must support marks, by which the reader stops at the end of a member. */
  VerifiedGzip(String name, InputStream source) throws IOException {
    this.name = name;
    this.source = source;
    member =
        FileChannel.open(
            Files.createTempFile("tailrace", ".unpacked"), READ, WRITE, DELETE_ON_CLOSE);
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    int count = member.read(ByteBuffer.wrap(target, offset, length));
    while (count < 0 && unpackMember()) {
      count = member.read(ByteBuffer.wrap(target, offset, length));
    }
    return count;
  }

  private boolean unpackMember() throws IOException {
    source.mark(1);
    if (source.read() < 0) {
      return false;
    }
    source.reset();
    member.truncate(0);
    try {
      GzipCompressorInputStream.builder()
          .setInputStream(source)
          .get()
          .transferTo(Channels.newOutputStream(member));
    } catch (IOException e) {
      member.truncate(0);
      // Not an IOException, which a parser would take for a fault of one record and read on.
      throw new UnreadableInput(
          "Cannot unpack %s: %s If it is cut off or damaged, send a whole copy."
              .formatted(name, Objects.requireNonNullElse(e.getMessage(), "it ends too early.")));
    }
    member.position(0);
    return true;
  }

  @Override
  public void close() throws IOException {
    member.close();
  }
}
