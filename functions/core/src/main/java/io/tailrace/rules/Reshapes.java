package io.tailrace.rules;

import io.tailrace.config.InvalidSetting;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Refusal;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.model.ValueText;
import io.tailrace.rules.ColumnRules.Fallback;
import io.tailrace.rules.ColumnRules.Mask;
import io.tailrace.rules.Reshaper.Cell;
import io.tailrace.rules.Reshaper.Reshape;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.jspecify.annotations.Nullable;

/** What a rule does to the columns of a schema. */
final class Reshapes {
  private static final String REDACTED = "***";
  private static final ColumnType HASH = ColumnType.sized(ColumnType.Kind.TEXT, 64);

  private Reshapes() {}

  /** Gives columns their declared types, and a schema without a key the rule's. */
  static Reshape typed(Schema schema, TableRule rule) {
    List<Column> columns = new ArrayList<>();
    List<Cell> cells = new ArrayList<>();
    BinaryText stated = rule.columnRules().encodings().binaryText();
    boolean hasSchema = DeclaredType.statesTypes(schema);
    for (Column sent : schema.columns()) {
      boolean binary = BinaryText.isTypeOf(sent);
      Column column = binary ? asBinary(sent, stated) : sent;
      Cell cell = binary ? binaryAt(columns.size(), sent, stated) : Cell.at(columns.size());
      ColumnType type = rule.columns().getOrDefault(column.name(), column.type());
      if (type.equals(column.type())) {
        columns.add(column);
        cells.add(cell);
      } else {
        DeclaredType declared =
            new DeclaredType(column, type, rule.columnRules().encodings(), hasSchema);
        Fallback fallback = rule.columnRules().fallback(column.name());
        columns.add(new Column(column.name(), type, fill(declared)));
        cells.add(cell.then(value -> convert(value, declared, fallback)));
      }
    }
    List<String> key = schema.key();
    if ((key == null || key.isEmpty()) && rule.key() != null) {
      key = rule.key().stream().map(name -> spelledAsIn(schema, name)).toList();
    }
    Schema typed = new Schema(columns, key, schema.absent());
    return new Reshape(typed, typed.equals(schema) ? null : cells);
  }

  private static Column asBinary(Column sent, @Nullable BinaryText stated) {
    Object fill =
        sent.fill() instanceof String text ? BinaryText.read(sent, text, stated, null) : null;
    return new Column(sent.name(), sent.type().items(), fill);
  }

  private static Cell binaryAt(int index, Column sent, @Nullable BinaryText stated) {
    return row ->
        row.value(index) instanceof String text
            ? BinaryText.read(sent, text, stated, row)
            : row.value(index);
  }

  /** A default only fills old rows, so one that does not convert must not hold back new ones. */
  private static @Nullable Object fill(DeclaredType declared) {
    try {
      return convert(declared.column().fill(), declared, Fallback.NULL);
    } catch (Refusal e) {
      return null;
    }
  }

  private static @Nullable Object convert(
      @Nullable Object value, DeclaredType declared, @Nullable Fallback fallback) {
    try {
      return value == null ? null : declared.convert(value);
    } catch (InvalidValue e) {
      if (fallback == Fallback.NULL) {
        return null;
      }
      throw new InvalidValue(
          "`columns` declares %s as %s, but %s"
              .formatted(declared.column().name(), declared.type(), e.getMessage()));
    }
  }

  private static String spelledAsIn(Schema schema, String name) {
    return schema.indexOf(name) >= 0
        ? name
        : schema.names().stream().filter(name::equalsIgnoreCase).findFirst().orElse(name);
  }

  /** Leaves out, masks and renames columns, and adds the origin. */
  static Reshape published(
      Schema schema, TableRule rule, SourceTable source, byte @Nullable [] hashKey) {
    ColumnRules rules = rule.columnRules();
    List<String> key = Objects.requireNonNullElse(schema.key(), List.of());
    boolean hidesFields = false;
    List<Column> columns = new ArrayList<>();
    List<Cell> cells = new ArrayList<>();
    List<String> newKey = new ArrayList<>();
    if (rule.origin() != null) {
      String origin = TableRule.expand(rule.origin(), source);
      columns.add(OwnColumn.ORIGIN.column());
      cells.add(row -> origin);
      newKey.add(OwnColumn.ORIGIN.columnName());
    }
    key.forEach(name -> newKey.add(publicName(name, rules)));
    for (int i = 0; i < schema.columns().size(); i++) {
      Column column = schema.columns().get(i);
      Mask mask = rules.maskOf(column.name());
      boolean inKey = key.contains(column.name());
      if (inKey && (rules.excludes(column.name()) || (mask != null && mask != Mask.HASH))) {
        throw new InvalidValue(
            column.name() + " is in the key, so it can be hidden only by `hash`");
      } else if (rules.excludes(column.name()) || !(inKey || rules.includes(column.name()))) {
        continue;
      }
      String name = publicName(column.name(), rules);
      NestedMasks nested = NestedMasks.of(column, schema, rules, m -> masking(m, hashKey));
      if (mask != null) {
        UnaryOperator<@Nullable Object> masking = masking(mask, hashKey);
        Object fill = column.fill() == null ? null : masking.apply(column.fill());
        columns.add(new Column(name, maskedType(mask, column.type()), fill));
        cells.add(Cell.at(i).then(masking));
      } else if (inKey && rules.hiddenNames().stream().anyMatch(n -> n.leadsInto(column.name()))) {
        throw new InvalidValue(column.name() + " is in the key, so it can be hidden only whole");
      } else if (nested != null && !inKey) {
        hidesFields = true;
        columns.add(new Column(name, column.type(), nested.apply(column.fill())));
        cells.add(Cell.at(i).then(nested::apply));
      } else {
        columns.add(new Column(name, column.type(), column.fill()));
        cells.add(Cell.at(i));
      }
    }
    Schema published = new Schema(columns, key.isEmpty() ? schema.key() : newKey, schema.absent());
    boolean unchanged = published.equals(schema) && rules.masks().isEmpty() && !hidesFields;
    return new Reshape(published, unchanged ? null : cells);
  }

  /** What becomes of one column that is not in the key, if it is kept. */
  static Optional<Column> published(
      Column column, TableRule rule, SourceTable source, byte @Nullable [] hashKey) {
    List<Column> typed = typed(new Schema(List.of(column), List.of()), rule).schema().columns();
    Schema published = published(new Schema(typed, List.of()), rule, source, hashKey).schema();
    int place = published.indexOf(publicName(column.name(), rule.columnRules()));
    return place < 0 ? Optional.empty() : Optional.of(published.columns().get(place));
  }

  /** A source may itself be a Tailrace table, whose columns must not be taken for ours. */
  private static String publicName(String column, ColumnRules rules) {
    String name = rules.renamed(column);
    return name.toLowerCase(Locale.ROOT).startsWith(OwnColumn.PREFIX) ? "source" + name : name;
  }

  private static ColumnType maskedType(Mask mask, ColumnType type) {
    return switch (mask) {
      case REDACT -> ColumnType.TEXT;
      case NULL -> type;
      case HASH -> HASH;
    };
  }

  private static UnaryOperator<@Nullable Object> masking(Mask mask, byte @Nullable [] hashKey) {
    return switch (mask) {
      case REDACT -> value -> REDACTED;
      case NULL -> value -> null;
      case HASH -> {
        if (hashKey == null || hashKey.length == 0) {
          throw new InvalidSetting(
              "A rule masks a column with `hash`, which needs a key. Set TAILRACE_MASK_SECRET to a"
                  + " Secrets Manager secret, or TAILRACE_MASK_KEY on a laptop.");
        }
        HmacUtils hmac = new HmacUtils(HmacAlgorithms.HMAC_SHA_256, hashKey);
        yield value -> hmac.hmacHex(ValueText.canonical(Objects.requireNonNull(value)));
      }
    };
  }
}
