package io.tailrace.decode.dms;

import static io.tailrace.decode.dms.Layout.NONE;

import io.tailrace.decode.dms.FileName.Kind;
import io.tailrace.decode.dms.Layout.Field;
import io.tailrace.decode.read.Documents;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.Rejection.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Works out the layout of a file that names its fields. A field is left out of the table only when
 * it is certainly one of DMS's own.
 */
final class Header {
  private static final String OPERATION = "Op";
  private static final Pattern DMS_NAME = Pattern.compile("(?i)(.*_)?(dms|cdc|ar_h).*");
  private static final Pattern SEQUENCE_NAME = Pattern.compile("(?i).*(change|transact)_?seq.*");
  private static final Pattern NOT_A_NAME = Pattern.compile("|[-+]?\\d[\\d.:eE +-]*");

  private final KnownTable table;
  private final Kind kind;
  private final List<String> known;
  private final List<String> names;
  private final List<Line> sample;

  /** Names take the letter case in which the rule or the destination has them. */
  Header(KnownTable table, Kind kind, List<String> fields, List<Line> sample) {
    this.table = table;
    this.kind = kind;
    this.sample = sample;
    known = table.names();
    names = fields.stream().map(field -> knownSpelling(field.strip(), fields)).toList();
  }

  private String knownSpelling(String name, List<String> fields) {
    for (String other : known) {
      if (other.equalsIgnoreCase(name) && !fields.contains(other)) {
        return other;
      }
    }
    return name;
  }

  /** Whether these are names and not a first row, which only a load's file leaves in doubt. */
  boolean isHeader() {
    Boolean stated = table.options().header();
    if (stated != null) {
      return stated;
    }
    if (kind == Kind.PLAIN
        || names.get(0).equalsIgnoreCase(OPERATION)
        || documentKey().isPresent()) {
      return true;
    }
    List<String> matches = names.stream().distinct().filter(known::contains).toList();
    if (matches.size() > 1 && 2 * matches.size() > Math.min(known.size(), names.size())) {
      return true;
    }
    // One name could be a value by chance, unless nothing else is known or its column is no text.
    return !matches.isEmpty()
        && names.stream().noneMatch(NOT_A_NAME.asMatchPredicate())
        && (known.size() == 1 || !matches.stream().allMatch(table::mayBeText));
  }

  Layout layout() {
    List<String> key = checkedKey();
    checkNullMarker();
    int operation = operation();
    int timestamp = timestamp(operation + 1);
    int sequence = sequence();
    List<Field> columns = new ArrayList<>();
    List<Integer> blanks = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      boolean isMark = i == operation || i == timestamp || i == sequence || isBeforeImage(name);
      if (name.isEmpty() || (i == sequence && kind == Kind.LOAD && !known.contains(name))) {
        blanks.add(i);
      } else if (names.indexOf(name) != i) {
        throw new UnreadableFile(
            Reason.UNREADABLE,
            "fields %d and %d of its header have the same name. Rename one and deliver it again."
                .formatted(names.indexOf(name) + 1, i + 1));
      } else if (!isMark || known.contains(name)) {
        String image = beforeImagePrefix() + name;
        columns.add(new Field(name, i, isBeforeImage(image) ? names.indexOf(image) : NONE));
      }
    }
    return new Layout(names.size(), operation, timestamp, sequence, columns, key, blanks);
  }

  /** The key of a MongoDB collection, in DMS's document mode or its table mode. */
  private Optional<List<String>> documentKey() {
    if (names.contains(Documents.ID) && names.contains(Documents.DOCUMENT)) {
      return Optional.of(Documents.KEY);
    }
    return names.contains("oid__id") ? Optional.of(List.of("oid__id")) : Optional.empty();
  }

  private List<String> checkedKey() {
    String only = names.size() == 1 && !known.containsAll(names) ? names.get(0) : "";
    Optional<String> delimiter = OtherDelimiter.firstIn(only);
    if (delimiter.isPresent()) {
      throw table.needsRule(
          "its header is one field, so it seems to use another delimiter",
          OtherDelimiter.rule(delimiter.get()));
    }
    List<String> key =
        table.key().or(this::documentKey).orElseThrow(() -> table.needsKeyAndColumns("key"));
    if (!names.containsAll(key)) {
      throw table.needsRule(
          ("its first line does not name the key %s. Remove any title above the header and deliver"
                  + " it again, unless the key is wrong or the file has no header")
              .formatted(key),
          "key: [KEY_COLUMN]",
          "dms: {header: false}  # only if the first line is a row");
    }
    return key;
  }

  /** DMS's own fields are mostly null, so they give a null marker away that nobody stated. */
  private void checkNullMarker() {
    boolean marked =
        IntStream.range(0, names.size())
            .filter(i -> isBeforeImage(names.get(i)) || namesChangeSequence(names.get(i)))
            .anyMatch(i -> sample.stream().anyMatch(line -> line.text(i).equals("\\N")));
    if (marked && table.options().nullValue() == null) {
      throw table.needsRule(
          "it seems to write NULL as \\N, which neither a rule nor TAILRACE_DMS_ENDPOINT_ARN says",
          "dms: {null_value: '\\N'}");
    }
  }

  /** A table may have a column of that name too, and a load holds no updates or deletes. */
  private int operation() {
    String name = names.get(0);
    Boolean stated = kind == Kind.LOAD ? table.options().opInLoad() : table.options().opInChanges();
    if (!name.equalsIgnoreCase(OPERATION) || Boolean.FALSE.equals(stated)) {
      return NONE;
    } else if (stated != null || kind == Kind.CHANGES) {
      return 0;
    } else if (known.contains(name)
        || !(sample.isEmpty()
            || Marks.mostly(sample, 0, op -> op.isEmpty() || Marks.operation(op) != null))) {
      return NONE;
    } else if (kind == Kind.LOAD) {
      boolean onlyInserts =
          sample.stream()
              .map(line -> Marks.operation(line.text(0)))
              .allMatch(op -> op == null || op == Operation.INSERT);
      return name.equals(OPERATION) && onlyInserts ? 0 : NONE;
    } else if (name.equals(OPERATION)) {
      return 0;
    }
    throw table.needsRule(
        "its first field, %s, may be a column, or may say which lines are inserts, updates and deletes"
            .formatted(name),
        "dms: {op_in_changes: true}  # or false, if it is a column");
  }

  /** Whether this line, which is not the first of its file, names the table's columns. */
  boolean isHeaderBelowTitle() {
    List<String> key = table.key().orElse(List.of());
    return table.options().header() == null
        && !key.isEmpty()
        && names.containsAll(key)
        && isHeader();
  }

  private int timestamp(int field) {
    String stated = table.options().timestampColumn();
    if (stated != null) {
      return names.indexOf(stated);
    }
    boolean certain =
        kind != Kind.PLAIN
            && field < names.size()
            && (sample.isEmpty() || Marks.mostly(sample, field, Marks::isTimestamp))
            && (DMS_NAME.matcher(names.get(field)).matches()
                || (isStranger(names.get(field))
                    && sample.stream().allMatch(line -> line.text(field).matches(".*\\.\\d{6}"))));
    return certain ? field : NONE;
  }

  private int sequence() {
    String stated = table.options().sequenceColumn();
    if (stated != null) {
      return names.indexOf(stated);
    }
    // A load leaves it empty, so there only the name can tell.
    IntPredicate holdsSequence =
        field ->
            (kind == Kind.CHANGES && !sample.isEmpty())
                ? Marks.mostly(sample, field, Marks::isSequence)
                : (isSequenceName(names.get(field))
                    && sample.stream().allMatch(line -> isAbsent(line, field)));
    return kind == Kind.PLAIN
        ? NONE
        : IntStream.range(0, names.size()).filter(holdsSequence).max().orElse(NONE);
  }

  private static boolean isAbsent(Line line, int field) {
    @Nullable Object value = field < line.width() ? line.fields()[field] : null;
    return value == null || value.equals("");
  }

  private boolean isSequenceName(String name) {
    return namesChangeSequence(name)
        || (hasSeq(name) && (DMS_NAME.matcher(name).matches() || isStranger(name)));
  }

  private static boolean namesChangeSequence(String name) {
    return hasSeq(name) && SEQUENCE_NAME.matcher(name).matches();
  }

  /** Spares most names a pattern, since a replay reads the header again for each line. */
  private static boolean hasSeq(String name) {
    return name.toLowerCase(Locale.ROOT).contains("seq");
  }

  /** Whether a rule lists the table's columns, beyond its key, and this is none of them. */
  private boolean isStranger(String name) {
    Set<String> declared = table.rule().columns().keySet();
    long others =
        names.stream()
            .filter(other -> !other.equals(name) && !known.contains(other))
            .filter(other -> !isBeforeImage(other) && !other.matches("(?i)op|.*seq.*"))
            .filter(other -> names.indexOf(other) > 1)
            .count();
    return declared.size() > 1 && !known.contains(name) && others == 0;
  }

  private boolean isBeforeImage(String name) {
    String prefix = beforeImagePrefix();
    return !prefix.isEmpty()
        && name.startsWith(prefix)
        && names.contains(name.substring(prefix.length()))
        && (kind != Kind.PLAIN || operation() != NONE);
  }

  private String beforeImagePrefix() {
    return table.options().beforeImagePrefixOrDefault();
  }
}
