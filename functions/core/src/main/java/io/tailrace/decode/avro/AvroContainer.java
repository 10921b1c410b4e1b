package io.tailrace.decode.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.decode.connect.ConnectValue;
import io.tailrace.decode.read.RecordSize;
import io.tailrace.json.Fields;
import io.tailrace.model.InvalidValue;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.InvalidNumberEncodingException;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * The records of an Avro container file, with one block in memory at a time. The library's reader
 * allocates whatever a block's length claims, and takes a file that is cut off for a whole one.
 */
public final class AvroContainer {
  /** The first bytes of every such file. */
  public static final String MAGIC = "Obj\u0001";

  private final PushbackInputStream in;
  private final BinaryDecoder lengths;
  private final AvroSerialization schema;
  private final AvroCodec codec;
  private final byte[] sync;
  private AvroInput block = new AvroInput(new byte[0]);
  private long done;
  private long endOfBlock;
  private boolean ended;

  /** Reads the header, and throws {@link InvalidValue} or {@link Unreadable} for a bad one. */
  public AvroContainer(InputStream content) throws IOException {
    in = new PushbackInputStream(content);
    lengths = DecoderFactory.get().directBinaryDecoder(in, null);
    if (!new String(in.readNBytes(MAGIC.length()), UTF_8).equals(MAGIC)) {
      throw new InvalidValue("it does not start as an Avro container file does");
    }
    Fields metadata = readMetadata();
    sync = take(DataFileConstants.SYNC_SIZE);
    schema = new AvroSerialization(metadata.text(DataFileConstants.SCHEMA), List.of(), false);
    codec =
        metadata.has(DataFileConstants.CODEC)
            ? AvroCodec.named(metadata.text(DataFileConstants.CODEC))
            : AvroCodec.NULL;
  }

  /** How many records have been read or passed, those of damaged blocks included. */
  public long done() {
    return done;
  }

  /**
   * The next record after this many, or null at the end. Blocks before it are not unpacked.
   *
   * @throws InvalidValue for damage, after which reading goes on at the next block that can be
   *     found
   */
  public @Nullable ConnectValue nextAfter(long skipped) throws IOException {
    try {
      while (done < endOfBlock || enterBlock(skipped)) {
        ConnectValue record = schema.read(block, done + 1 == endOfBlock);
        if (++done > skipped) {
          return record;
        }
      }
      return null;
    } catch (InvalidValue e) {
      done = endOfBlock;
      throw e;
    }
  }

  private boolean enterBlock(long skipped) throws IOException {
    while (!ended) {
      // It stays so if the block's bounds are damaged, as nothing then shows where the next starts.
      ended = true;
      int first = in.read();
      if (first < 0) {
        return false;
      }
      in.unread(first);
      int count = RecordSize.check(readLong());
      byte[] stored = take(readLong());
      if (!Arrays.equals(take(sync.length), sync)) {
        throw AvroInput.damaged();
      }
      ended = false;
      endOfBlock += count;
      if (count > 0 && endOfBlock > skipped) {
        byte[] records = codec.unpack(stored);
        if (count > records.length) {
          throw AvroInput.damaged();
        }
        block = new AvroInput(records);
        return true;
      } else if (count == 0 && codec.unpack(stored).length > 0) {
        throw AvroInput.damaged();
      }
      done = endOfBlock;
    }
    return false;
  }

  private Fields readMetadata() throws IOException {
    Fields metadata = new Fields();
    for (long count = readLong(); count != 0; count = readLong()) {
      if (count < 0) {
        readLong();
      }
      for (long i = 0; i < Math.abs(count); i++) {
        String name = new String(take(readLong()), UTF_8);
        byte[] value = take(readLong());
        if (List.of(DataFileConstants.SCHEMA, DataFileConstants.CODEC).contains(name)
            && !metadata.has(name)) {
          metadata.add(name, new String(value, UTF_8));
        }
      }
    }
    return metadata;
  }

  private long readLong() throws IOException {
    try {
      return lengths.readLong();
    } catch (EOFException | InvalidNumberEncodingException e) {
      throw AvroInput.damaged();
    }
  }

  private byte[] take(long length) throws IOException {
    byte[] bytes = in.readNBytes(RecordSize.check(length));
    if (bytes.length < length) {
      throw AvroInput.damaged();
    }
    return bytes;
  }
}
