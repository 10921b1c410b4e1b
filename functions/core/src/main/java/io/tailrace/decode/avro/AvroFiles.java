package io.tailrace.decode.avro;

import io.tailrace.decode.connect.ConnectValue;
import io.tailrace.decode.debezium.ConnectRecord;
import io.tailrace.decode.debezium.Headers;
import io.tailrace.decode.format.Formats;
import io.tailrace.decode.format.RecordFile;
import io.tailrace.decode.read.Place;
import io.tailrace.decode.wal2json.LogCursor;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.InvalidValue;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

/** Decodes Avro container files of any size. It is for one thread at a time. */
public final class AvroFiles {
  private final Formats formats;

  public AvroFiles(Formats formats) {
    this.formats = formats;
  }

  /**
   * Decodes a file from where an earlier call stopped. A record that is set aside is kept as JSON
   * with its schema, so it replays without the file.
   *
   * @param skip the count at which that call stopped, or 0
   * @param goOn is told how many records are done after each, and may say stop
   * @param onDamage is told of the first damaged block. The sound ones are read all the same.
   */
  public void decode(
      AvroContainer records,
      RecordFile file,
      long skip,
      LongPredicate goOn,
      Consumer<InvalidValue> onDamage,
      DecodeContext sink)
      throws IOException {
    formats.begin();
    boolean damaged = false;
    do {
      ConnectValue value;
      try {
        value = records.nextAfter(skip);
      } catch (InvalidValue e) {
        if (!damaged) {
          onDamage.accept(e);
        }
        damaged = true;
        continue;
      }
      if (value == null) {
        break;
      }
      long number = records.done();
      Place place =
          file.record(
                  number, () -> file.name() + " record " + number, LogCursor.NONE, value::toJson)
              .place();
      formats.read(
          new ConnectRecord(place, ConnectValue.NULL, value, Headers.NONE), LogCursor.NONE, sink);
    } while (goOn.test(records.done()));
    formats.finish(sink);
  }
}
