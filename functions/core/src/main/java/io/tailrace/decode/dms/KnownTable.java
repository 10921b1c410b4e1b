package io.tailrace.decode.dms;

import io.tailrace.model.ColumnType;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.DmsOptions;
import io.tailrace.rules.Rules;
import io.tailrace.rules.TableRule;
import io.tailrace.rules.TableRule.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the rules and the destination know about a table, which its files do not say. */
record KnownTable(SourceTable name, TableRule rule, DmsOptions options, @Nullable Schema stored) {
  static KnownTable lookUp(SourceTable name, Rules rules, DmsOptions endpoint, DecodeContext sink) {
    TableRule rule = rules.forTable(name);
    return new KnownTable(
        name, rule, rule.dms().or(endpoint), sink.sourceSchemas().find(name).orElse(null));
  }

  Optional<List<String>> key() {
    return Optional.ofNullable(rule.key()).or(() -> Optional.ofNullable(stored).map(Schema::key));
  }

  boolean isKeyless() {
    return key().filter(List::isEmpty).isPresent();
  }

  /** Whether it holds only the last state of each key, so that a change may apply twice. */
  boolean keepsOnlyLastState() {
    return !isKeyless()
        && rule.changeLog() == null
        && (rule.mode() == Mode.MIRROR || rule.mode() == Mode.SOFT_DELETE);
  }

  /** The columns that a row without a header may have, the most trusted list first. */
  List<List<String>> columnLists() {
    List<List<String>> lists = new ArrayList<>();
    lists.add(List.copyOf(rule.columns().keySet()));
    lists.addAll(options.otherColumns());
    if (stored != null) {
      lists.add(stored.names());
    }
    List<String> key = key().orElse(List.of());
    return lists.stream().filter(list -> !list.isEmpty() && list.containsAll(key)).toList();
  }

  /** Every column name that is known, once. */
  List<String> names() {
    return Stream.of(
            rule.columns().keySet().stream(),
            key().orElse(List.of()).stream(),
            columnLists().stream().flatMap(List::stream))
        .flatMap(names -> names)
        .distinct()
        .toList();
  }

  ColumnType type(String column) {
    ColumnType storedType = stored == null ? null : stored.typeOf(column);
    return rule.columns()
        .getOrDefault(column, storedType == null ? ColumnType.UNTYPED : storedType);
  }

  boolean mayBeText(String column) {
    return switch (type(column).kind()) {
      case TEXT, UNTYPED, UNKNOWN -> true;
      default -> false;
    };
  }

  /** A failure whose message shows the rule to write, with these lines in it. */
  UnreadableFile needsRule(String why, String... lines) {
    String source = name.toString().matches("[\\w.-]+") ? name.toString() : "\"" + name + "\"";
    return new UnreadableFile(
        Reason.NEEDS_RULE,
        "%s. Put this in the rules, then run `tailrace replay`:\ntables:\n  - source: %s\n    %s"
            .formatted(why, source, String.join("\n    ", lines)));
  }

  UnreadableFile needsKeyAndColumns(String missing) {
    return needsRule(
        ("it does not name the %s of %s, and neither does a rule or a destination table"
                + " (`tailrace init --source JDBC_URL` writes the rules from the source)")
            .formatted(missing, name),
        "key: [KEY_COLUMN]  # or [] for a table without a key",
        "columns: {KEY_COLUMN: bigint, NEXT_COLUMN: text}  # all of them, in the file's order");
  }
}
