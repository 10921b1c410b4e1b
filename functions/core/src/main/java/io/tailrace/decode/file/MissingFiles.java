package io.tailrace.decode.file;

import io.tailrace.decode.dms.RowFile;
import io.tailrace.decode.read.KeptOrigin;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Gap;
import io.tailrace.model.Outcome;
import io.tailrace.model.Rejection;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.DmsOptions;
import io.tailrace.rules.Rules;
import java.util.Optional;

/** Accounts for files that were announced and could not be read. */
public final class MissingFiles {
  private final Rules rules;
  private final DmsOptions endpoint;

  MissingFiles(Rules rules, DmsOptions endpoint) {
    this.rules = rules;
    this.endpoint = endpoint;
  }

  /** The file is gone. The mark is taken back if a file is later read at its location. */
  public void vanished(String location, DecodeContext sink) {
    report(location, "", vanishedAt(location), sink);
  }

  /** Other content took the file's place, so reading that location settles nothing. */
  public void overwritten(String location, String version, DecodeContext sink) {
    report(
        location,
        version,
        new Gap(
            Gap.Kind.VANISHED_FILE,
            location + " " + version,
            location + " was overwritten before it was read"),
        sink);
  }

  static void arrived(String location, RowFile file, DecodeContext sink) {
    SourceTable table = file.table();
    if (table != null) {
      sink.closeGap(table, vanishedAt(location));
    }
  }

  private static Gap vanishedAt(String location) {
    return new Gap(Gap.Kind.VANISHED_FILE, location, location + " was gone before it was read");
  }

  /** Where no table can be marked, a set-aside record raises the alarm. */
  private void report(String location, String version, Gap gap, DecodeContext sink) {
    RowFile file = RowFile.missing(rules, endpoint, location);
    SourceTable table = file.table();
    Optional<Outcome> exclusion = file.exclusion();
    // JSON records may name other tables than their file does.
    boolean mayHoldOthers = !file.isFromDms() && !FileDecoder.holdsRows(location);
    if (exclusion.isPresent() && (!mayHoldOthers || file.topic() != null)) {
      sink.skip(exclusion.get());
    } else if (table != null && (!mayHoldOthers || sink.sourceSchemas().isCopied(table))) {
      sink.openGap(table, gap);
    } else {
      sink.reject(
          new KeptOrigin(location, OpenFile.referenceToMissing(location, version)),
          null,
          new Rejection(
              Reason.UNREADABLE,
              gap.detail()
                  + ", and its name does not say which tables it held. Put it back and run `tailrace replay`, or run `tailrace verify --repair` and discard this record."));
    }
  }
}
