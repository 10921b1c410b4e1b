package io.tailrace.engine;

import io.tailrace.engine.DeadLetterStore.Stored;
import io.tailrace.merge.KeyColumns;
import io.tailrace.model.Change;
import io.tailrace.model.ColumnType;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.RawRecord;
import io.tailrace.model.Refusal;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import io.tailrace.rules.ColumnRules;
import io.tailrace.rules.Routed;
import io.tailrace.rules.Router;
import io.tailrace.rules.Rules;
import io.tailrace.rules.TableRule;
import io.tailrace.rules.TableRule.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the keys of set-aside records by decoding them, so that no key is stored a second time. */
public final class RejectedKeys {
  /**
   * A set-aside record with what it decodes to.
   *
   * @param change null if it cannot be read as one change
   * @param key the text of its key, empty if that is unknown or hidden
   */
  public record Keyed(Stored entry, @Nullable Change change, Map<String, String> key) {
    /** Whether its old or new row has these values, by the source's names for the columns. */
    public boolean has(Map<String, String> values) {
      return change != null && RejectedKeys.has(change, "", values);
    }
  }

  private final Rules rules;
  private final Router router;
  private final RejectedPages pages;
  private final DeadLetterWriter deadLetters;
  private final Replayer replayer;
  private final Consumer<Consumer<DecodeContext>> dryRun;

  RejectedKeys(
      Rules rules,
      Router router,
      RejectedPages pages,
      DeadLetterWriter deadLetters,
      Replayer replayer,
      Consumer<Consumer<DecodeContext>> dryRun) {
    this.rules = rules;
    this.router = router;
    this.pages = pages;
    this.deadLetters = deadLetters;
    this.replayer = replayer;
    this.dryRun = dryRun;
  }

  boolean hashesValues() {
    return rules.hashesValues();
  }

  /** Lists set-aside records, oldest first. */
  public void forEach(RejectedFilter filter, Consumer<Keyed> each) {
    pages.forEach(
        filter,
        page -> {
          Map<String, byte[]> stored = pages.contents(page.stream().map(Stored::record).toList());
          List<Keyed> keyed = new ArrayList<>();
          dryRun.accept(
              context -> page.forEach(entry -> keyed.add(decode(entry, stored, context))));
          keyed.forEach(each);
          return page.size();
        });
  }

  private Keyed decode(Stored entry, Map<String, byte[]> stored, DecodeContext context) {
    Change change =
        deadLetters
            .content(entry.record(), stored)
            .flatMap(kept -> SingleChange.of(kept, replayer, context))
            .orElse(null);
    // Without the rule that sent a record to the vault, nothing says which columns are hidden.
    if (change == null
        || !(stored.containsKey(entry.record().id()) || rules.mayHideValuesOf(change.table()))) {
      return new Keyed(entry, change, Map.of());
    }
    return new Keyed(entry, change, visibleKey(change, context));
  }

  /** A key is shown only if the rules would store it as it is. */
  private Map<String, String> visibleKey(Change change, DecodeContext context) {
    TableRule rule = rules.forTable(change.table());
    List<String> names;
    try {
      router.checkMasks(change, context.sourceSchemas());
      // A line of a file does not say which of its columns are the key.
      names =
          Optional.ofNullable(rule.key())
              .or(
                  () ->
                      KeyColumns.rowsOf(change).stream().findFirst().map(row -> row.schema().key()))
              .or(() -> context.sourceSchemas().find(change.table()).map(Schema::key))
              .orElse(List.of());
    } catch (Refusal mayBeHidden) {
      return Map.of();
    }
    ColumnRules columns = rule.columnRules();
    return names.stream().anyMatch(name -> columns.maskOf(name) != null || columns.excludes(name))
        ? Map.of()
        : KeyColumns.keysOf(change, Mode.MIRROR, names).stream().findFirst().orElse(Map.of());
  }

  /** Whether a change has a key, either as its source or as the tables spell it. */
  boolean hasKey(Change change, Map<String, String> key) {
    return has(change, "", key) || isStoredAs(change, key);
  }

  /** Whether a change has a key as the tables store it, which may be renamed or hashed. */
  boolean isStoredAs(Change change, Map<String, String> key) {
    return routed(change).stream()
        .anyMatch(
            form ->
                KeyColumns.prefixes(form.target().mode()).stream()
                    .anyMatch(prefix -> has(form.change(), prefix, key)));
  }

  /** A change in each form that the rules give it, or in none if they refuse it. */
  List<Routed> routed(Change change) {
    List<Routed> routed = new ArrayList<>();
    try {
      router.route(change, routed);
      return routed;
    } catch (Refusal refusal) {
      return List.of();
    }
  }

  private static boolean has(Change change, String prefix, Map<String, String> key) {
    return KeyColumns.rowsOf(change).stream()
        .anyMatch(
            row ->
                key.entrySet().stream()
                    .allMatch(part -> holds(row, prefix + part.getKey(), part.getValue())));
  }

  private static boolean holds(Row row, String name, String text) {
    Object value = row.value(name);
    if (value == null || !Row.isSent(value)) {
      return false;
    }
    try {
      ColumnType type = Objects.requireNonNull(row.schema().typeOf(name));
      return ValueText.of(value, type).equals(text)
          || ValueText.canonical(value).equals(ValueText.canonical(ValueParser.parse(text, type)));
    } catch (InvalidValue ofAnotherType) {
      return false;
    }
  }

  /**
   * Removes records from the vault and then from the destination, which still lists any that fail.
   */
  public void remove(List<Keyed> records) {
    List<Stored> entries = records.stream().map(Keyed::entry).toList();
    deadLetters.removeFromVault(entries);
    pages.remove(entries);
  }

  /** Removes the chosen changes from the vault, which also keeps those replayed or repaired. */
  long removeFromVault(Predicate<Change> chosen) {
    Vault vault = Objects.requireNonNullElse(deadLetters.vault(), Vault.NOWHERE);
    List<String> found = new ArrayList<>();
    try (Stream<String> ids = vault.ids()) {
      dryRun.accept(
          context ->
              ids.filter(
                      id ->
                          vault
                              .get(id)
                              .filter(content -> isChosen(content, chosen, context))
                              .isPresent())
                  .forEach(found::add));
    }
    found.forEach(vault::remove);
    return found.size();
  }

  private boolean isChosen(byte[] content, Predicate<Change> chosen, DecodeContext context) {
    return replayer.singleRecordFormats().stream()
        .flatMap(
            format -> SingleChange.of(new RawRecord(format, content), replayer, context).stream())
        .anyMatch(chosen);
  }
}
