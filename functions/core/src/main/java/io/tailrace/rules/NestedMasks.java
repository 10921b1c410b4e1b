package io.tailrace.rules;

import io.tailrace.cache.BoundedCache;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.json.Numeral;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Schema;
import io.tailrace.model.ValueParser;
import io.tailrace.rules.ColumnRules.Mask;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Hides fields inside one column's JSON, in place. A value without such a field stays as it is. */
final class NestedMasks {
  /** The column that holds a whole MongoDB document. */
  static final String DOCUMENT = "_doc";

  /** The name that hides the field at some path, or else the one that looks like it. */
  private record Match(@Nullable HiddenName hiding, @Nullable HiddenName near) {}

  private final String column;
  private final boolean mustBeJson;
  private final List<HiddenName> names;
  private final ColumnRules rules;
  private final Function<Mask, UnaryOperator<@Nullable Object>> maskings;
  private final Map<Mask, UnaryOperator<@Nullable Object>> inUse = new HashMap<>();
  private final BoundedCache<String, Match> matches = new BoundedCache<>();
  private final Set<HiddenName> found = new HashSet<>();
  private final Set<HiddenName> missed = new HashSet<>();
  private int hidden;

  private NestedMasks(
      Column column,
      List<HiddenName> names,
      ColumnRules rules,
      Function<Mask, UnaryOperator<@Nullable Object>> maskings) {
    this.column = column.name();
    this.names = names;
    this.rules = rules;
    this.maskings = maskings;
    mustBeJson =
        column.type().kind() == Kind.JSON
            || names.stream().anyMatch(name -> name.leadsInto(column.name()));
  }

  /**
   * Null if no hidden name can be that of a field in the column. A plain name that the row has as a
   * column is not looked for inside others, except in a document.
   */
  static @Nullable NestedMasks of(
      Column column,
      Schema schema,
      ColumnRules rules,
      Function<Mask, UnaryOperator<@Nullable Object>> maskings) {
    List<HiddenName> names =
        rules.hiddenNames().stream()
            .filter(
                name ->
                    name.leadsInto(column.name())
                        || column.name().equals(DOCUMENT)
                        || HiddenName.hasWildcard(name.text())
                        || schema.columns().stream().noneMatch(c -> name.covers(c.name())))
            .toList();
    return names.isEmpty() || !canHoldFields(column.type())
        ? null
        : new NestedMasks(column, names, rules, maskings);
  }

  static boolean canHoldFields(ColumnType type) {
    return switch (type.kind()) {
      case JSON, TEXT, UNTYPED, UNKNOWN -> true;
      case ARRAY -> canHoldFields(type.items());
      default -> false;
    };
  }

  /**
   * The column's value without its hidden fields.
   *
   * @throws InvalidValue if one may be left in it
   */
  @Nullable Object apply(@Nullable Object value) {
    found.clear();
    missed.clear();
    Object result = hideIn(value, column, mustBeJson);
    missed.removeAll(found);
    if (!missed.isEmpty()) {
      throw new InvalidValue(
          "it hides %s, and %s has no such field but one of nearly that name. Hide that field too, or list its path in `unmasked`"
              .formatted(missed.iterator().next().text(), column));
    }
    return result;
  }

  private @Nullable Object hideIn(@Nullable Object value, String path, boolean strict) {
    if (value instanceof Fields object) {
      return hideFields(object, path);
    } else if (value instanceof List<?> items) {
      List<@Nullable Object> kept = new ArrayList<>(items.size());
      items.forEach(item -> kept.add(hideIn(item, path, strict)));
      return kept;
    }
    return value instanceof String text ? hideInText(text, path, strict) : value;
  }

  /** JSON also comes as text: without a schema, in CSV, and inside other JSON. */
  private String hideInText(String text, String path, boolean strict) {
    String start = text.stripLeading();
    if (start.isEmpty() || (strict ? "{[\"(<" : "{[").indexOf(start.charAt(0)) < 0) {
      return text;
    }
    Object json;
    try {
      json = JsonValues.parse(text);
    } catch (InvalidValue e) {
      if (strict) {
        throw new InvalidValue("it hides fields inside " + column + ", which is not valid JSON");
      }
      return text;
    }
    int before = hidden;
    Object result = hideIn(json, path, false);
    return hidden == before ? text : JsonValues.write(result);
  }

  private Fields hideFields(Fields object, String parent) {
    Fields kept = new Fields();
    for (int i = 0; i < object.size(); i++) {
      String path = parent + "." + object.name(i);
      Match match = matches.get(path, this::match, path.length());
      HiddenName name = match.hiding();
      if (name == null) {
        if (match.near() != null) {
          missed.add(match.near());
        }
        kept.add(object.name(i), hideIn(object.value(i), path, false));
        continue;
      }
      hidden++;
      found.add(name);
      Mask mask = rules.masks().get(name.text());
      if (mask != null && !rules.excluded().contains(name.text())) {
        kept.add(object.name(i), masked(object.value(i), mask));
      }
    }
    return kept;
  }

  private Match match(String path) {
    HiddenName near = null;
    for (HiddenName name : names) {
      for (String pattern : List.of(name.text(), name.path())) {
        if (HiddenName.covers(pattern, path) || HiddenName.covers("*." + pattern, path)) {
          return new Match(name, null);
        }
      }
      near = name.isNear(path) && !rules.isUnmasked(path) ? name : near;
    }
    return new Match(null, near);
  }

  /** A string or a number hashes as it would in a column of its own, so the two still join. */
  private @Nullable Object masked(@Nullable Object json, Mask mask) {
    Object value =
        json instanceof Numeral number
            ? ValueParser.parse(number.text(), ColumnType.DECIMAL)
            : json instanceof Fields || json instanceof List<?> ? JsonValues.write(json) : json;
    return value == null ? null : inUse.computeIfAbsent(mask, maskings).apply(value);
  }
}
