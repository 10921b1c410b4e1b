package io.tailrace.aws.s3;

import io.tailrace.aws.registry.SchemaRegistries;
import io.tailrace.config.Settings;
import io.tailrace.decode.file.FileDecoder;
import io.tailrace.decode.json.JsonLines;
import io.tailrace.engine.DeliveryFailed;
import io.tailrace.engine.Replayer;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.RawRecord;
import io.tailrace.rules.Rules;
import io.tailrace.source.capture.CapturedRow;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decodes a set-aside record of any format. For one thread. */
public final class RecordReplayer implements Replayer {

  private static final List<String> SINGLE_RECORDS =
      List.of("kafka", "json-record", "captured-row", "dms-row");

  private final Settings settings;
  private final Rules rules;
  private @Nullable JsonLines records;
  private @Nullable FileSource files;

  public RecordReplayer(Settings settings, Rules rules) {
    this.settings = settings;
    this.rules = rules;
  }

  @Override
  public List<String> singleRecordFormats() {
    return SINGLE_RECORDS;
  }

  @Override
  public void replay(RawRecord kept, DecodeContext sink) {
    if (FileDecoder.replays(kept)) {
      files = files != null ? files : new FileSource(settings, rules);
      files.decoder().replay(kept, sink);
      return;
    }
    records = records != null ? records : new JsonLines(rules, new SchemaRegistries(settings));
    if (!records.replay(kept, sink) && !CapturedRow.replay(kept, sink)) {
      throw new DeliveryFailed(
          "This version cannot read records of the format %s. Choose others with --table."
              .formatted(kept.format()));
    }
  }

  @Override
  public void close() {
    if (files != null) {
      files.close();
    }
  }
}
