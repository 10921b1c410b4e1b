package io.tailrace.decode.read;

import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.ChangeSink;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Origin;
import io.tailrace.model.RawRecord;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A record that is already in the form in which it is set aside. */
public record KeptOrigin(String describe, RawRecord keep) implements Origin {
  /** Reads a record that was kept as a JSON object. A damaged one is set aside again, as null. */
  public static <T> @Nullable T restore(
      RawRecord kept, Function<Fields, T> reader, ChangeSink sink) {
    return Unreadable.attempt(
        new KeptOrigin("a kept record", kept),
        null,
        sink,
        () -> {
          if (!(JsonValues.parse(kept.content()) instanceof Fields json)) {
            throw new InvalidValue("it is not a JSON object");
          }
          return reader.apply(json);
        });
  }
}
