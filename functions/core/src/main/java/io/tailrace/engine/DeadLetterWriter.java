package io.tailrace.engine;

import io.tailrace.engine.DeadLetterStore.Addition;
import io.tailrace.engine.DeadLetterStore.Stored;
import io.tailrace.model.Digest;
import io.tailrace.model.RawRecord;
import io.tailrace.model.Rejection;
import io.tailrace.model.SourceLinks;
import io.tailrace.rules.Rules;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps set-aside records: whole in the destination, or in the vault if they hold hidden values.
 */
final class DeadLetterWriter {
  private final Rules rules;
  private final @Nullable Vault vault;
  private volatile SourceLinks links = SourceLinks.NONE;

  DeadLetterWriter(Rules rules, @Nullable Vault vault) {
    this.rules = rules;
    this.vault = vault;
  }

  @Nullable Vault vault() {
    return vault;
  }

  /** A renamed table's values are hidden by the rule for its former name too. */
  void follow(SourceLinks latest) {
    links = latest;
  }

  /** What the destination is to store of these records, each once. */
  Collection<Addition> additions(List<DeadLetter> records, Report report) {
    Map<String, Addition> additions = new LinkedHashMap<>();
    Instant time = Instant.now().truncatedTo(ChronoUnit.MICROS);
    for (DeadLetter record : records) {
      String id = new Digest().add(record.origin()).add(record.kept().content()).hex(12);
      if (!additions.containsKey(id)) {
        // Distinct times keep the records in their order.
        additions.put(id, addition(id, record, time.plus(additions.size(), ChronoUnit.MICROS)));
        report.setAside(record.table(), additions.get(id).record().rejection());
      }
    }
    return additions.values();
  }

  private Addition addition(String id, DeadLetter record, Instant time) {
    Rejection rejection = record.rejection();
    boolean withheld = mayHoldHiddenValues(record);
    if (withheld) {
      if (vault == null) {
        throw Secrecy.noVault();
      }
      String place = "it is kept in " + vault.put(id, record.kept().content());
      rejection =
          new Rejection(
              rejection.reason(), rejection.message() + " It may hold hidden values, so " + place);
    }
    String table = record.source() == null ? Report.NO_TABLE : record.source().toString();
    return new Addition(
        new RejectedRecord(id, table, record.origin(), rejection, record.kept().format(), time),
        withheld ? null : record.kept().content(),
        record.table(),
        record.retry());
  }

  /**
   * An unreadable record's table is a guess from its topic or path, which no secret may rest on.
   */
  private boolean mayHoldHiddenValues(DeadLetter record) {
    if (record.source() == null || record.rejection().reason() == Rejection.Reason.UNREADABLE) {
      return rules.hidesAnything();
    }
    // A table that no rule names may be a hidden one under a new name, if its record was held back
    // or was refused before its columns could be compared.
    boolean mayBeRenamed =
        (record.rejection().reason() == Rejection.Reason.NEEDS_RULE || record.change() == null)
            && rules.hidesAnything()
            && !rules.forTable(record.source()).namesTable();
    return mayBeRenamed || links.names(record.source()).stream().anyMatch(rules::mayHideValuesOf);
  }

  /** Goes before the destination forgets the records, so that it still lists any that fail. */
  void removeFromVault(List<Stored> entries) {
    for (Stored entry : entries) {
      if (vault != null && entry.bytes() == 0) {
        vault.remove(entry.record().id());
      }
    }
  }

  /** The record from among the contents that the database has, or else from the vault. */
  Optional<RawRecord> content(RejectedRecord record, Map<String, byte[]> stored) {
    return Optional.ofNullable(stored.get(record.id()))
        .or(() -> vault == null ? Optional.empty() : vault.get(record.id()))
        .map(content -> new RawRecord(record.format(), content));
  }
}
