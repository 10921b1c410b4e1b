package io.tailrace.decode;

import io.tailrace.decode.read.Unreadable;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Origin;
import io.tailrace.model.RawRecord;
import io.tailrace.rules.Rules;
import java.util.Set;

/** Decodes the records that were set aside from topics and JSON files, at their old positions. */
public final class JsonReplay {
  private static final Set<String> FORMATS =
      Set.of(Message.FORMAT, EventRecord.FORMAT, FileRecord.FORMAT);

  private record Damaged(RawRecord keep) implements Origin {
    @Override
    public String describe() {
      return "a kept record";
    }
  }

  private final Formats formats;
  private final MessageDecoder messages;
  private final JsonLines lines;

  public JsonReplay(Rules rules) {
    formats = new Formats(rules);
    messages = new MessageDecoder(formats);
    lines = new JsonLines(formats);
  }

  /** Returns false, having done nothing, for a record that another decoder kept. */
  public boolean replay(RawRecord kept, DecodeContext sink) {
    if (!FORMATS.contains(kept.format())) {
      return false;
    }
    formats.begin();
    read(kept, sink);
    formats.finish(sink);
    return true;
  }

  private void read(RawRecord kept, DecodeContext sink) {
    if (kept.format().equals(EventRecord.FORMAT)) {
      messages.readEventRecord(kept.content(), sink);
      return;
    }
    Origin origin = Unreadable.attempt(new Damaged(kept), null, sink, () -> open(kept));
    if (origin instanceof Message message) {
      messages.read(message, sink);
    } else if (origin instanceof FileRecord record) {
      lines.read(record, sink);
    }
  }

  private static Origin open(RawRecord kept) {
    if (!(JsonValues.parse(kept.content()) instanceof Fields json)) {
      throw new InvalidValue("it is not a JSON object");
    }
    return kept.format().equals(Message.FORMAT)
        ? Message.fromDump(json)
        : FileRecord.fromKept(json);
  }
}
